#include "import/collada_xml.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "import/collada_bounds.hpp"
#include "import/value_reader.hpp"

namespace grouser {
namespace {

using tinyxml2::XMLElement;

constexpr auto unused_elements = std::to_array<std::string_view>(
    {"library_animation_clips", "library_animations", "library_cameras", "library_effects",
     "library_images", "library_lights", "library_materials", "bind_material", "instance_camera",
     "instance_light", "contributor", "extra", "lines", "linestrips"});
constexpr auto primitive_elements =
    std::to_array<std::string_view>({"polygons", "polylist", "triangles", "trifans", "tristrips"});

class NodeCounter {
 public:
  NodeCounter(const XMLElement& root, std::string source) : source_(std::move(source)) {
    visit(root, 0, false);
    count_ = 0;
    visit(root, 0, true);
  }

 private:
  static constexpr int max_depth = 100;
  static constexpr int max_elements = 2'000'000;

  void visit(const tinyxml2::XMLElement& element, int depth, bool unfold) {
    if (depth > max_depth)
      throw InputError("{}: is nested deeper than {} levels, or holds itself", source_, max_depth);
    if (++count_ > max_elements)
      throw InputError("{}: has more than the limit of {} elements", source_, max_elements);
    const std::string_view kind = element.Name();
    for (const char* key : {"id", "name"}) {
      const char* name = element.Attribute(key);
      if (unfold || name == nullptr || (kind != "node" && kind != "visual_scene")) continue;
      // An id comes before a name.
      const auto [place, first] = nodes_.try_emplace(std::string("#") + name, &element);
      if (!first && key[0] == 'i') place->second = &element;
    }
    const char* url = element.Attribute("url");
    if (unfold && kind == "instance_node" && url != nullptr && nodes_.contains(url))
      visit(*nodes_.at(url), depth + 1, unfold);
    for (const auto* child = element.FirstChildElement(); child != nullptr;
         child = child->NextSiblingElement())
      visit(*child, depth + 1, unfold);
  }

  std::string source_;
  std::map<std::string, const tinyxml2::XMLElement*> nodes_;
  int count_ = 0;
};

std::string remove_spaces(std::string text) {
  std::erase_if(text, [](unsigned char character) { return std::isspace(character) != 0; });
  return text;
}

/// As COLLADA spells an enumerated value: in upper case, with no spaces.
std::string normalize_enumerator(const char* value) {
  std::string text = remove_spaces(value != nullptr ? value : "");
  for (char& letter : text)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

/// Comments split an element's text into several nodes, of which Assimp reads only the first.
void merge_text_nodes(XMLElement& element) {
  if (element.FirstChildElement() != nullptr || element.FirstChild() == element.LastChild()) return;
  std::string text;
  for (const auto* node = element.FirstChild(); node != nullptr; node = node->NextSibling()) {
    if (node->ToText() != nullptr) text.append(text.empty() ? "" : " ").append(node->Value());
  }
  element.DeleteChildren();
  element.SetText(text.c_str());
}

/// Fixes or rejects the values that Assimp would silently replace with a default.
void normalize_values(XMLElement& element, const std::string& source) {
  const std::string_view name = element.Name();
  const auto reject = [&](std::string_view reason) {
    throw InputError("{}:{}: <{}> {}", source, element.GetLineNum(), name, reason);
  };
  if (name == "ph") reject("is a polygon with holes, which is not supported; export triangles");
  if (name == "input" || name == "param") {
    const char* key = name == "input" ? "semantic" : "name";
    if (const char* value = element.Attribute(key))
      element.SetAttribute(key, normalize_enumerator(value).c_str());
  } else if (name == "up_axis") {
    const std::string axis = normalize_enumerator(element.GetText());
    if (!axis.empty() && axis != "X_UP" && axis != "Y_UP" && axis != "Z_UP")
      reject(fmt::format("is {:.40}; expected X_UP, Y_UP or Z_UP", axis));
    element.SetText(axis.c_str());
  } else if (name == "unit" && element.Attribute("meter") != nullptr) {
    std::string metres = remove_spaces(element.Attribute("meter"));
    std::ranges::replace(metres, ',', '.');
    if (parse_number(metres).value_or(0) <= 0)
      reject(fmt::format("has meter=\"{:.40}\"; expected a positive number", metres));
    element.SetAttribute("meter", metres.c_str());
  } else if ((name == "p" || name == "vcount") && element.GetText() != nullptr) {
    // At any other character, Assimp appends indices until memory runs out.
    if (std::string_view(element.GetText()).find_first_not_of("0123456789 +-") != std::string::npos)
      reject("has a value that is not an integer");
  }
}

/// Returns false if `element` contributes nothing to the geometry.
bool normalize_element(XMLElement& element, const std::string& source) {
  const std::string_view name = element.Name();
  if (std::ranges::contains(unused_elements, name)) return false;
  merge_text_nodes(element);
  normalize_values(element, source);
  for (XMLElement* next = element.FirstChildElement(); next != nullptr;) {
    XMLElement* child = std::exchange(next, next->NextSiblingElement());
    if (!normalize_element(*child, source)) element.DeleteChild(child);
  }
  if (name == "p") return element.GetText() != nullptr && element.GetText()[0] != '\0';
  if (!std::ranges::contains(primitive_elements, name)) return true;
  const bool has_indices = element.FirstChildElement("p") != nullptr;
  if (has_indices != (element.IntAttribute("count") > 0)) {
    throw InputError("{}:{}: <{}> has count=\"{}\" and {} indices", source, element.GetLineNum(),
                     name, element.IntAttribute("count"), has_indices ? "some" : "no");
  }
  return has_indices;
}

}  // namespace

std::string normalize_collada(std::string_view bytes, const std::string& source) {
  const std::string_view text = extract_text(bytes, source);
  tinyxml2::XMLDocument document(true, tinyxml2::COLLAPSE_WHITESPACE);
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    throw InputError("{}:{}: {}", source, document.ErrorLineNum(),
                     document.ErrorID() == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED
                         ? "is nested too deeply"
                         : fmt::format("is not well-formed XML ({})", document.ErrorName()));
  }
  XMLElement* root = document.RootElement();
  if (root == nullptr || std::string_view(root->Name()) != "COLLADA")
    throw InputError("{}: its root element is not <COLLADA>", source);
  const NodeCounter counter(*root, source);
  normalize_element(*root, source);
  enforce_collada_bounds(*root, source);
  tinyxml2::XMLPrinter printer(nullptr, true);
  root->Accept(&printer);
  return printer.CStr();
}

}  // namespace grouser
