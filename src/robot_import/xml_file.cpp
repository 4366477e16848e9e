#include "robot_import/xml_file.hpp"

#include <strings.h>
#include <tinyxml2.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "robot_import/xacro.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_xml_bytes = 16 * mebibyte;

bool has_substitution(std::string_view text) { return text.contains("${") || text.contains("$("); }

bool is_xacro_element(const tinyxml2::XMLElement& element) {
  return std::string_view(element.Name()).starts_with("xacro:");
}

/// Comments do not count: xacro leaves them in its output.
bool uses_xacro(const tinyxml2::XMLElement& element) {
  if (is_xacro_element(element)) return true;
  for (const auto* attribute = element.FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    if (has_substitution(attribute->Value())) return true;
  }
  for (const auto* node = element.FirstChild(); node != nullptr; node = node->NextSibling()) {
    if (node->ToText() != nullptr && has_substitution(node->Value())) return true;
    if (node->ToElement() != nullptr && uses_xacro(*node->ToElement())) return true;
  }
  return false;
}

}  // namespace

XmlFile::XmlFile(const std::filesystem::path& path, std::span<const std::string> xacro_arguments)
    : source_(path),
      directory_(std::filesystem::absolute(path).lexically_normal().parent_path()),
      input_files_({path}),
      document_(std::make_unique<tinyxml2::XMLDocument>()) {
  parse_text(read_file(path, max_xml_bytes));
  if (xacro_arguments.empty() && !uses_xacro(*document_->RootElement())) return;
  XacroExpansion expansion;
  try {
    expansion = expand_xacro(path, xacro_arguments, max_xml_bytes);
  } catch (const InputError& error) {
    if (!xacro_arguments.empty()) throw InputError("{}: {}", source_, error.what());
    xacro_error_ = error.what();
    return;
  }
  source_ += " (expanded by xacro)";
  input_files_.append_range(expansion.included_files);
  parse_text(expansion.text);
}

XmlFile::~XmlFile() = default;

XmlNode XmlFile::get_root() const { return {this, document_->RootElement()}; }

void XmlFile::parse_text(const std::string& text) {
  require_text(text, source_);
  if (document_->Parse(text.c_str()) == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED)
    throw InputError("{}: nested deeper than the limit of {} levels", source_,
                     TINYXML2_MAX_ELEMENT_DEPTH);
  if (document_->Error() || document_->RootElement() == nullptr) {
    throw InputError("{}:{}: not well-formed XML ({}); expected URDF or SDF", source_,
                     document_->ErrorLineNum(), document_->ErrorName());
  }
  if (const auto* second_root = document_->RootElement()->NextSiblingElement()) {
    throw InputError("{}:{}: <{:.40}> is outside the root element <{:.40}>", source_,
                     second_root->GetLineNum(), second_root->Name(),
                     document_->RootElement()->Name());
  }
}

std::string XmlNode::get_location() const {
  return fmt::format("{}:{}", file_->source_, element_->GetLineNum());
}

void XmlNode::reject_xacro() const {
  throw make_error("this is xacro, and {}", file_->xacro_error_);
}

std::string XmlNode::clean_value(std::string_view text) const {
  if (!file_->xacro_error_.empty() && has_substitution(text)) reject_xacro();
  constexpr std::string_view whitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(whitespace) + 1));
}

std::string XmlNode::get_tag() const { return lower_case(element_->Name()); }

std::string XmlNode::get_text() const {
  if (element_ == nullptr) return "";
  // Comments split the text into several nodes, and the parser drops the whitespace between them.
  std::string text;
  for (const auto* node = element_->FirstChild(); node != nullptr; node = node->NextSibling()) {
    if (node->ToText() != nullptr) text.append(node->Value()) += ' ';
    if (node->ToElement() != nullptr && is_xacro_element(*node->ToElement())) reject_xacro();
  }
  return clean_value(text);
}

std::vector<XmlNode> XmlNode::list_children(const char* tag) const {
  std::vector<XmlNode> children;
  if (element_ == nullptr) return children;
  for (const auto* child = element_->FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    if (is_xacro_element(*child)) XmlNode(file_, child).reject_xacro();
    if (tag == nullptr || strcasecmp(child->Name(), tag) == 0) children.emplace_back(file_, child);
  }
  return children;
}

XmlNode XmlNode::find_child(const char* tag) const {
  const std::vector<XmlNode> children = list_children(tag);
  return children.empty() ? XmlNode() : children[0];
}

XmlNode XmlNode::require_child(const char* tag) const {
  const XmlNode child = find_child(tag);
  if (!child) throw make_error("<{}> has no <{}>", get_tag(), tag);
  return child;
}

std::string XmlNode::find_value(const char* name) const {
  if (element_ == nullptr) return "";
  for (const auto* attribute = element_->FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    if (strcasecmp(attribute->Name(), name) == 0) return clean_value(attribute->Value());
  }
  return find_child(name).get_text();
}

std::string XmlNode::require_value(const char* name) const {
  std::string value = find_value(name);
  if (value.empty()) throw make_error("<{}> has no {}", get_tag(), name);
  return value;
}

bool XmlNode::read_bool(const char* name) const {
  const std::string value = lower_case(find_value(name));
  if (value == "true" || value == "1") return true;
  if (value == "false" || value == "0" || value.empty()) return false;
  throw make_error("{} is \"{:.60}\"; expected true or false", name, value);
}

double XmlNode::read_number(const char* name, std::optional<double> default_value) const {
  const std::string value = default_value ? find_value(name) : require_value(name);
  return value.empty() ? *default_value : parse_numbers(name, value, 1)[0];
}

double XmlNode::read_limit(const char* name, double default_value) const {
  const std::string value = lower_case(find_value(name));
  if (value == "inf" || value == "+inf") return INFINITY;
  return value == "-inf" ? -INFINITY : read_number(name, default_value);
}

std::vector<double> XmlNode::parse_numbers(const char* name, const std::string& text,
                                           std::size_t count) const {
  std::vector<double> numbers;
  std::istringstream tokens(text);
  for (std::string token; tokens >> token;) numbers.push_back(parse_number(token).value_or(NAN));
  if (numbers.size() == count &&
      std::ranges::none_of(numbers, [](double number) { return std::isnan(number); }))
    return numbers;
  const XmlNode child = find_child(name);
  throw(child ? child : *this)
      .make_error("{} is \"{:.60}\"; expected {}", name, text,
                  count == 1
                      ? "a number with a decimal point and no unit"
                      : fmt::format("{} numbers with decimal points, between spaces", count));
}

}  // namespace grouser
