#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "import/point_file.hpp"
#include "import/triangulation.hpp"
#include "import/value_reader.hpp"

namespace grouser {
namespace {

using Encoding = ValueReader::Encoding;

struct Property {
  std::string name;
  NumberType type;
  std::optional<NumberType> length_type;  ///< For a list.
};

struct Element {
  std::string name;
  std::size_t count;
  std::vector<Property> properties;
};

class PlyParser {
 public:
  PlyParser(std::string_view bytes, const std::string& source)
      : reader_(bytes, source), source_(source) {
    if (reader_.header_line()[0] != "ply") reader_.reject("its first line is not \"ply\"");
    for (auto words = reader_.header_line(); words[0] != "end_header";
         words = reader_.header_line())
      declare(words);
  }

  PointFile read() {
    std::erase_if(elements_, [](const Element& element) { return element.count == 0; });
    const auto has_element = [&](std::string_view name) {
      return std::ranges::contains(elements_, name, &Element::name);
    };
    if (has_element("tristrips")) reader_.reject("tristrips are not supported; export faces");
    const bool is_mesh = has_element("face");
    for (const Element& element : elements_) {
      if (element.name == "vertex") {
        read_vertices(element, is_mesh);
        // A cloud does not depend on later elements, such as PCL's camera.
        if (!is_mesh && &element != &elements_.back()) return std::move(file_);
      } else if (!element.properties.empty()) {
        read_others(element);
      }
    }
    if (encoding_ == Encoding::text) reader_.expect_end_of_data();
    triangulate_faces(faces_, source_, file_.mesh);
    if (is_mesh && file_.mesh.triangles.empty()) reader_.reject("its faces have no vertex_indices");
    return std::move(file_);
  }

 private:
  [[nodiscard]] NumberType type_of(std::string_view name) const {
    static const std::map<std::string_view, NumberType> types = {
        {"char", {'I', 1}},  {"int8", {'I', 1}},    {"uchar", {'U', 1}},  {"uint8", {'U', 1}},
        {"short", {'I', 2}}, {"int16", {'I', 2}},   {"ushort", {'U', 2}}, {"uint16", {'U', 2}},
        {"int", {'I', 4}},   {"int32", {'I', 4}},   {"uint", {'U', 4}},   {"uint32", {'U', 4}},
        {"float", {'F', 4}}, {"float32", {'F', 4}}, {"double", {'F', 8}}, {"float64", {'F', 8}}};
    if (!types.contains(name)) reader_.reject(fmt::format("unknown type {:.40}", name));
    return types.at(name);
  }

  void declare(const std::vector<std::string>& words) {
    if (words[0] == "format" && words.size() > 1) {
      if (words[1] == "binary_little_endian") encoding_ = Encoding::little_endian;
      if (words[1] == "binary_big_endian") encoding_ = Encoding::big_endian;
      if (words[1] != "ascii" && encoding_ == Encoding::text)
        reader_.reject(fmt::format("unknown format {:.40}", words[1]));
    } else if (words[0] == "element" && words.size() == 3) {
      elements_.push_back({words[1], reader_.count(words[2]), {}});
    } else if (words[0] == "property" && !elements_.empty() && words.size() == 3) {
      elements_.back().properties.push_back({words[2], type_of(words[1]), std::nullopt});
    } else if (words[0] == "property" && !elements_.empty() && words.size() == 5) {
      elements_.back().properties.push_back({words[4], type_of(words[3]), type_of(words[2])});
    } else if (words[0].contains("element") || words[0].contains("property")) {
      // Other lines are skipped, since some exporters write a comment without its keyword.
      reader_.reject(fmt::format("its header has the malformed line \"{:.80}\"",
                                 fmt::to_string(fmt::join(words, " "))));
    }
  }

  /// Leaves a list's values in `list_`.
  double read(const Property& property) {
    if (!property.length_type) return reader_.next(property.type, encoding_);
    const double length = reader_.next(*property.length_type, encoding_);
    list_.clear();
    while (static_cast<double>(list_.size()) < length)
      list_.push_back(reader_.next(property.type, encoding_));
    return length;
  }

  void end_record() {
    if (encoding_ == Encoding::text) reader_.end_line();
  }

  void read_vertices(const Element& element, bool is_mesh) {
    const std::vector<Property>& properties = element.properties;
    const auto index_of = [&](std::string_view name) {
      const auto found = std::ranges::find(properties, name, &Property::name);
      if (found == properties.end()) reader_.reject(fmt::format("its vertices have no {}", name));
      return found - properties.begin();
    };
    const std::array axes = {index_of("x"), index_of("y"), index_of("z")};
    std::vector<double> values(properties.size());
    file_.mesh.vertices.reserve(std::min(element.count, reader_.left() / properties.size()));
    for (std::size_t i = 0; i < element.count; ++i) {
      for (std::size_t j = 0; j < values.size(); ++j) values[j] = read(properties[j]);
      end_record();
      const std::array point = {values[axes[0]], values[axes[1]], values[axes[2]]};
      // A face refers to its vertices by index, so a mesh keeps even the invalid ones.
      is_mesh ? file_.add(point) : file_.add_return(point);
    }
  }

  void read_others(const Element& element) {
    for (std::size_t i = 0; i < element.count; ++i) {
      for (const Property& property : element.properties) {
        read(property);
        if (element.name == "face" && property.name.starts_with("vertex_ind")) add_face();
      }
      end_record();
    }
  }

  void add_face() {
    for (const double index : list_) {
      const bool is_index = index >= 0 && index <= UINT32_MAX && index == std::floor(index);
      if (!is_index)
        reader_.reject(fmt::format("face {} has vertex index {}", faces_.ends.size() + 1, index));
      faces_.indices.push_back(static_cast<std::uint32_t>(index));
    }
    faces_.end_face();
  }

  ValueReader reader_;
  std::string source_;
  Encoding encoding_ = Encoding::text;
  std::vector<Element> elements_;
  std::vector<double> list_;
  FaceList faces_;
  PointFile file_;
};

}  // namespace

PointFile parse_ply(std::string_view bytes, const std::string& source) {
  return PlyParser(bytes, source).read();
}

}  // namespace grouser
