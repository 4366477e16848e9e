#include <fmt/core.h>
extern "C" {
#include <lzf.h>
}

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/table.hpp"
#include "import/point_file.hpp"
#include "import/value_reader.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_unpacked = 2048 * mebibyte;
constexpr std::size_t max_record = 1 << 16;

/// One of x, y and z in a record.
struct Coordinate {
  NumberType type = {};
  std::size_t offset = 0;  ///< In bytes.
  std::size_t index = 0;   ///< In values.
};

struct Header {
  std::string encoding;
  std::size_t points = 0;
  std::size_t bytes = 0;  ///< Of a record.
  std::size_t values = 0;
  std::array<Coordinate, 3> coordinates;
};

Header read_header(ValueReader& reader) {
  std::map<std::string, std::vector<std::string>> lines;
  while (!lines.contains("data")) {
    const std::vector<std::string> words = reader.header_line();
    if (!words[0].starts_with('#')) lines[plain_name(words[0])] = {words.begin() + 1, words.end()};
    if (!lines.contains("fields")) lines.erase("data");  // A title may begin with that word.
    if (lines.size() > 20) reader.reject("its header is not that of a PCD file");
  }
  const std::size_t fields = lines["fields"].size();
  lines.try_emplace("count", fields, "1");
  const auto word = [&](const std::string& key, std::size_t index, std::size_t expected) {
    if (lines[key].size() != expected)
      reader.reject(fmt::format("its header needs a line \"{}\" with {} values", key, expected));
    return lines[key][index];
  };

  Header header;
  header.encoding = plain_name(word("data", 0, 1));
  header.points = lines.contains("points")
                      ? reader.count(word("points", 0, 1))
                      : reader.count(word("width", 0, 1)) * reader.count(word("height", 0, 1));
  for (std::size_t i = 0; i < fields; ++i) {
    const NumberType type = {
        static_cast<char>(std::toupper(static_cast<unsigned char>(word("type", i, fields)[0]))),
        reader.count(word("size", i, fields))};
    const std::size_t count = reader.count(word("count", i, fields));
    const std::string name = plain_name(lines["fields"][i]);
    if (!type.valid() || header.bytes + count * type.size > max_record)
      reader.reject(fmt::format("field {} has no valid type, size and count", i + 1));
    if (count > 0 && (name == "x" || name == "y" || name == "z"))
      header.coordinates[name[0] - 'x'] = {type, header.bytes, header.values};
    header.bytes += count * type.size;
    header.values += count;
  }
  if (std::ranges::any_of(header.coordinates, [](const auto& one) { return !one.type.valid(); }))
    reader.reject("it lacks one of the fields x, y and z");
  if (header.points > max_unpacked / header.bytes)
    reader.reject(fmt::format("it holds more than the limit of {} MiB", max_unpacked / mebibyte));
  return header;
}

void read_text(ValueReader& reader, const Header& header, PointFile& file) {
  std::vector<double> values(header.values);
  const auto& [x, y, z] = header.coordinates;
  for (std::size_t i = 0; i < header.points; ++i) {
    for (double& value : values) value = reader.next({}, ValueReader::Encoding::text);
    reader.end_line();
    file.add_return({values[x.index], values[y.index], values[z.index]});
  }
  reader.expect_end_of_data();
}

/// Compressed data holds one field of all points, then the next.
void read_binary(std::string_view data, const Header& header, bool by_field, PointFile& file) {
  file.mesh.vertices.reserve(header.points);
  const auto& [x, y, z] = header.coordinates;
  for (std::size_t i = 0; i < header.points; ++i) {
    const auto value = [&](const Coordinate& one) {
      return one.type.value(data.data() + (by_field ? one.offset * header.points + i * one.type.size
                                                    : one.offset + i * header.bytes));
    };
    file.add_return({value(x), value(y), value(z)});
  }
}

std::string unpack(ValueReader& reader, const Header& header) {
  const auto size = [&] {
    return static_cast<std::size_t>(reader.next({'U', 4}, ValueReader::Encoding::little_endian));
  };
  const std::size_t packed_size = size();
  bool agrees = size() == header.points * header.bytes;
  const std::string_view packed = reader.take(packed_size);
  constexpr std::size_t best_ratio = 88;  // LZF says at most 264 bytes in 3.
  if (header.points * header.bytes > best_ratio * packed_size) agrees = false;
  std::string data(agrees ? header.points * header.bytes : 0, '\0');
  if (!agrees || packed.empty() ||
      lzf_decompress(packed.data(), packed.size(), data.data(), data.size()) != data.size())
    reader.reject("its compressed data is damaged, or does not match its header");
  return data;
}

}  // namespace

PointFile parse_pcd(std::string_view bytes, const std::string& source) {
  ValueReader reader(bytes, source);
  const Header header = read_header(reader);
  PointFile file;
  if (header.points == 0) return file;
  if (header.encoding == "ascii") {
    read_text(reader, header, file);
  } else if (header.encoding == "binary") {
    read_binary(reader.take(header.points * header.bytes), header, false, file);
  } else if (header.encoding == "binarycompressed") {
    read_binary(unpack(reader, header), header, true, file);
  } else {
    reader.reject("its DATA is not ascii, binary or binary_compressed");
  }
  return file;
}

}  // namespace grouser
