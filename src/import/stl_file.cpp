// Assimp's STL reader accepts a truncated text file, and rejects upper case, a leading blank line,
// an empty solid and a padded binary file.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "import/point_file.hpp"
#include "import/triangulation.hpp"
#include "import/value_reader.hpp"

namespace grouser {
namespace {

// Sizes in bytes. The header ends with the triangle count, and a record begins with the normal.
constexpr std::size_t stl_header_size = 84;
constexpr std::size_t stl_record_size = 50;
constexpr std::size_t stl_vector_size = 12;

/// The header may begin with "solid" too. The high byte of any count within the size limit is 0.
bool is_binary_stl(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFEs") || bytes.starts_with("\xFF\xFES");
  return bytes.size() >= stl_header_size && bytes[stl_header_size - 1] == '\0' && !is_utf16;
}

void read_binary_stl(std::string_view bytes, const std::string& source, Mesh& mesh,
                     FaceList& faces) {
  const auto triangle_count =
      static_cast<std::size_t>(NumberType{'U', 4}.value(&bytes[stl_header_size - 4]));
  const std::size_t expected_size = stl_header_size + triangle_count * stl_record_size;
  const std::string_view padding = bytes.substr(std::min(expected_size, bytes.size()));
  // A transfer in text mode adds one byte for each line feed, and shifts the records.
  const bool is_shifted =
      padding.ends_with('\0') && std::ssize(padding) == std::ranges::count(bytes, '\n');
  const bool is_blank =
      padding.find_first_not_of(std::string_view(" \t\r\n\x1A\0", 6)) == std::string_view::npos;
  if (bytes.size() < expected_size || is_shifted || !is_blank) {
    throw InputError("{}: {}: its header declares {} triangles in {} bytes, and it has {} bytes",
                     source, bytes.size() < expected_size ? "is cut short" : "is too long",
                     triangle_count, expected_size, bytes.size());
  }
  mesh.vertices.resize(3 * triangle_count);
  for (std::size_t i = 0; i < triangle_count; ++i) {
    std::memcpy(&mesh.vertices[3 * i],
                &bytes[stl_header_size + i * stl_record_size + stl_vector_size],
                3 * stl_vector_size);
    for (std::size_t index = 3 * i; index < 3 * i + 3; ++index) faces.indices.push_back(index);
    faces.end_face();
  }
}

/// Normals are not parsed: exporters write them as "-1.#IND" and the like for degenerate facets.
void read_text_stl(ValueReader& reader, Mesh& mesh, FaceList& faces) {
  bool is_in_facet = false;
  bool is_solid_closed = true;
  std::size_t facet_start = 0;
  for (std::string_view previous; reader.skip_whitespace();) {
    const std::string_view word = reader.read_word();
    const auto is_end_of = [&](std::string_view block) {  // "endfacet" or "end facet".
      return is_keyword(previous, "end")
                 ? is_keyword(word, block)
                 : is_keyword(word.substr(0, 3), "end") && is_keyword(word.substr(3), block);
    };
    if (is_in_facet && is_keyword(word, "vertex")) {
      faces.indices.push_back(mesh.vertices.size());
      for (float& coordinate : mesh.vertices.emplace_back())
        coordinate = static_cast<float>(reader.next({}, ValueReader::Encoding::text));
      is_solid_closed = false;
    } else if (is_end_of("solid")) {
      is_solid_closed = facet_start == faces.indices.size();
      is_in_facet = false;
    } else if (is_end_of("facet") || is_end_of("loop")) {
      const std::size_t vertex_count = faces.indices.size() - facet_start;
      if (is_in_facet && vertex_count < 3)
        reader.reject_line(fmt::format("a facet has {} vertices; expected 3", vertex_count));
      if (is_in_facet) faces.end_face();
      facet_start = faces.indices.size();
      is_in_facet = false;
    } else if (is_keyword(previous, "facet") || is_keyword(previous, "outer")) {
      is_in_facet = is_in_facet || is_keyword(word, "normal") || is_keyword(word, "loop");
    }
    previous = word;
  }
  if (!is_solid_closed) reader.reject_line("is cut short: it ends without endsolid");
}

}  // namespace

PointFile parse_stl(std::string_view bytes, const std::string& source) {
  PointFile file;
  FaceList faces;
  if (is_binary_stl(bytes)) {
    read_binary_stl(bytes, source, file.mesh, faces);
  } else {
    ValueReader reader(extract_text(bytes, source), source);
    read_text_stl(reader, file.mesh, faces);
  }
  triangulate_faces(faces, source, file.mesh);
  return file;
}

}  // namespace grouser
