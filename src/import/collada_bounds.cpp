#include "import/collada_bounds.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <ranges>
#include <vector>

#include "base/error.hpp"

namespace grouser {
namespace {

class BoundsChecker {
 public:
  using Element = tinyxml2::XMLElement;

  explicit BoundsChecker(std::string source) : source_(std::move(source)) {}

  void check_document(Element& root) {
    for (Element* library : list_children(root, "library_geometries")) {
      for (Element* geometry : list_children(*library, "geometry")) {
        for (Element* mesh : list_children(*geometry, "mesh")) check_mesh(*mesh);
      }
    }
  }

 private:
  static std::vector<Element*> list_children(Element& parent, const char* name) {
    std::vector<Element*> children;
    for (Element* child = parent.FirstChildElement(name); child != nullptr;
         child = child->NextSiblingElement(name))
      children.push_back(child);
    return children;
  }

  /// The document's whitespace is collapsed, so single spaces separate the values.
  static std::string_view get_text(const Element* element) {
    return element != nullptr && element->GetText() != nullptr ? element->GetText() : "";
  }

  static std::int64_t count_values(const Element* element) {
    const std::string_view text = get_text(element);
    return text.empty() ? 0 : std::ranges::count(text, ' ') + 1;
  }

  [[noreturn]] void reject_element(const Element& element, std::string_view reason) const {
    throw InputError("{}:{}: <{:.40}> {}", source_, element.GetLineNum(), element.Name(), reason);
  }

  [[nodiscard]] std::int64_t parse_count(const Element& element, const char* name,
                                         std::string_view text) const {
    std::int32_t value = -1;
    const std::size_t start = std::min(text.find_first_not_of(" +"), text.size());
    const char* end = std::from_chars(text.begin() + start, text.end(), value).ptr;
    if (value < 0 || (end != text.end() && *end != ' ')) {
      reject_element(element,
                     fmt::format("has {} \"{:.40}\"; expected a non-negative integer", name, text));
    }
    return value;
  }

  [[nodiscard]] std::int64_t read_count(const Element& element, const char* name,
                                        std::int64_t default_value = 0) const {
    const char* text = element.Attribute(name);
    return text != nullptr ? parse_count(element, name, text) : default_value;
  }

  void check_mesh(Element& mesh) {
    for (Element* child : list_children(mesh, nullptr)) {
      const std::string_view name = child->Name();
      if (name == "source") check_source(*child);
      if (name.starts_with("poly") || name.starts_with("tri")) check_primitive(*child);
    }
  }

  void check_source(Element& source) {
    for (const Element* array : list_children(source, "float_array")) {
      const std::int64_t count = read_count(*array, "count");
      if (count > count_values(array)) {
        reject_element(*array,
                       fmt::format("has count=\"{}\" and {} values", count, count_values(array)));
      }
      if (const char* id = array->Attribute("id")) array_sizes_[std::string("#") + id] = count;
    }
    for (Element* technique : list_children(source, "technique_common")) {
      for (Element* accessor : list_children(*technique, "accessor")) clamp_accessor(*accessor);
    }
  }

  /// Exporters overstate the count. Once it is clamped, Assimp rejects an index past the array.
  void clamp_accessor(Element& accessor) const {
    const char* url = accessor.Attribute("source");
    const auto array = array_sizes_.find(url != nullptr ? url : "");
    if (array == array_sizes_.end()) return;
    const std::int64_t stride = std::max<std::int64_t>(read_count(accessor, "stride", 1), 1);
    const auto width = std::clamp<std::int64_t>(list_children(accessor, "param").size(), 1, stride);
    const std::int64_t max_start = array->second - read_count(accessor, "offset") - width;
    accessor.SetAttribute("count", std::min(read_count(accessor, "count"),
                                            max_start < 0 ? 0 : max_start / stride + 1));
  }

  void check_primitive(Element& primitive) const {
    std::int64_t stride = 0;  // Indices per vertex.
    bool has_vertex_input = false;
    for (const Element* input : list_children(primitive, "input")) {
      stride = std::max(stride, read_count(*input, "offset") + 1);
      has_vertex_input = has_vertex_input || input->Attribute("semantic", "VERTEX") != nullptr;
    }
    if (!has_vertex_input) reject_element(primitive, "has no <input> with semantic=\"VERTEX\"");
    const std::string_view name = primitive.Name();
    const std::int64_t count = read_count(primitive, "count");
    std::int64_t min_vertex_count = name == "triangles" ? 3 * count : name == "tristrips" ? 2 : 1;
    if (name == "polylist") min_vertex_count = sum_vertex_counts(primitive, count);
    for (const Element* indices : list_children(primitive, "p")) {
      if (count_values(indices) / stride >= min_vertex_count) continue;
      reject_element(*indices, fmt::format("has {} indices; expected {} for each of {} vertices",
                                           count_values(indices), stride, min_vertex_count));
    }
  }

  [[nodiscard]] std::int64_t sum_vertex_counts(const Element& polylist, std::int64_t count) const {
    const Element* vcount = polylist.FirstChildElement("vcount");
    if (count_values(vcount) < count) {
      reject_element(polylist, fmt::format("has count=\"{}\" and {} values in <vcount>", count,
                                           count_values(vcount)));
    }
    std::int64_t sum = 0;
    for (const auto word : get_text(vcount) | std::views::split(' ') | std::views::take(count))
      sum += parse_count(polylist, "vcount", std::string_view(word));
    return sum;
  }

  std::string source_;
  std::map<std::string, std::int64_t> array_sizes_;  ///< By URL.
};

}  // namespace

void enforce_collada_bounds(tinyxml2::XMLElement& root, const std::string& source) {
  BoundsChecker(source).check_document(root);
}

}  // namespace grouser
