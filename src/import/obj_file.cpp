// Assimp's OBJ reader silently skips a vertex line that is indented, in upper case or has a number
// such as ".5". Every later index then refers to the wrong vertex.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "import/point_file.hpp"
#include "import/triangulation.hpp"
#include "import/value_reader.hpp"

namespace grouser {
namespace {

/// The next word of a statement, which a backslash continues on the next line. Empty at its end.
std::string_view read_argument(ValueReader& reader) {
  std::string_view word = reader.read_word();
  while (word == "\\" && reader.skip_whitespace()) word = reader.read_word();
  if (word.ends_with('\\') && reader.skip_whitespace()) word.remove_suffix(1);
  if (!word.contains('#')) return word;
  reader.skip_line();
  return word.substr(0, word.find('#'));
}

/// A weight or a colour may follow the coordinates.
void read_obj_vertex(ValueReader& reader, PointFile& file) {
  std::array<double, 3> point = {};
  for (double& coordinate : point) {
    const std::string_view word = read_argument(reader);
    if (word.empty()) reader.reject_line("a vertex has fewer than 3 coordinates");
    coordinate = reader.convert_number(word);
  }
  file.add(point);
}

/// Each word is v, v/vt, v//vn or v/vt/vn. A negative v counts back from the latest vertex.
void read_obj_face(ValueReader& reader, std::int64_t vertex_count, FaceList& faces) {
  for (auto word = read_argument(reader); !word.empty(); word = read_argument(reader)) {
    std::int32_t number = 0;
    const char* end = std::from_chars(word.begin(), word.end(), number).ptr;
    const std::int64_t index = number < 0 ? vertex_count + number : number - 1;
    if (index < 0 || (end != word.end() && *end != '/'))
      reader.reject_line(fmt::format("\"{:.40}\" is not a vertex index", word));
    faces.indices.push_back(index);
  }
  faces.end_face();
}

/// Whether `keyword` is a v or an f with other characters attached, as in "v,0,1,2".
bool is_malformed_keyword(std::string_view keyword) {
  const auto is_letter = [](unsigned char character) { return std::isalpha(character) != 0; };
  const char* start = std::ranges::find_if(keyword, is_letter);
  const std::string_view letters(start, std::find_if_not(start, keyword.end(), is_letter));
  return is_keyword(letters, "v") || is_keyword(letters, "f");
}

}  // namespace

PointFile parse_obj(std::string_view bytes, const std::string& source) {
  ValueReader reader(extract_text(bytes, source), source);
  PointFile file;
  FaceList faces;
  for (; reader.skip_whitespace(); reader.skip_line()) {
    const std::string_view keyword = reader.read_word();
    if (is_keyword(keyword, "v")) {
      read_obj_vertex(reader, file);
    } else if (is_keyword(keyword, "f")) {
      read_obj_face(reader, std::ssize(file.mesh.vertices), faces);
    } else if (is_keyword(keyword, "surf")) {
      reader.reject_line("free-form surfaces are not supported; export polygons");
    } else if (!keyword.starts_with('#') && is_malformed_keyword(keyword)) {
      reader.reject_line(
          fmt::format("\"{:.40}\" is not a statement; separate values with spaces", keyword));
    }
  }
  triangulate_faces(faces, source, file.mesh);
  if (file.mesh.triangles.empty()) {
    std::erase_if(file.mesh.vertices, [](const std::array<float, 3>& vertex) {
      return !std::isfinite(vertex[0] + vertex[1] + vertex[2]);
    });
  }
  return file;
}

}  // namespace grouser
