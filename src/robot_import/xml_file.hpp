// Read access to URDF and SDF. A value is validated only when it is read, so content that the
// importer does not use cannot cause an error.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace tinyxml2 {
class XMLDocument;
class XMLElement;
}  // namespace tinyxml2

namespace grouser {

class XmlFile;

/// An element of an XmlFile, or null. A null node has no children and no values. Names match in any
/// letter case, and values are trimmed. Each accessor throws InputError, with the file and line, at
/// a malformed value or at xacro that was not expanded.
class XmlNode {
 public:
  XmlNode() = default;
  XmlNode(const XmlFile* file, const tinyxml2::XMLElement* element)
      : file_(file), element_(element) {}

  explicit operator bool() const { return element_ != nullptr; }
  [[nodiscard]] const XmlFile& get_file() const { return *file_; }
  /// In lower case.
  [[nodiscard]] std::string get_tag() const;
  [[nodiscard]] std::string get_text() const;

  /// The children with that tag, or all of them.
  [[nodiscard]] std::vector<XmlNode> list_children(const char* tag = nullptr) const;
  /// The first child with that tag, or null.
  [[nodiscard]] XmlNode find_child(const char* tag) const;
  [[nodiscard]] XmlNode require_child(const char* tag) const;

  /// The attribute `name`, as in URDF, or else the text of the child `name`, as in SDF. Empty if
  /// there is neither.
  [[nodiscard]] std::string find_value(const char* name) const;
  [[nodiscard]] std::string require_value(const char* name) const;
  /// False if absent.
  [[nodiscard]] bool read_bool(const char* name) const;
  /// Required unless there is a `default_value`.
  [[nodiscard]] double read_number(const char* name,
                                   std::optional<double> default_value = {}) const;
  /// Like read_number, and also accepts an infinity.
  [[nodiscard]] double read_limit(const char* name, double default_value) const;
  /// Parses `text`, which is the value of `name`, as exactly `count` finite numbers.
  [[nodiscard]] std::vector<double> parse_numbers(const char* name, const std::string& text,
                                                  std::size_t count) const;

  /// Returns an error that begins with the file and line of this node.
  template <class... Arguments>
  [[nodiscard]] InputError make_error(fmt::format_string<Arguments...> format,
                                      Arguments&&... arguments) const {
    return InputError("{}: {}", get_location(),
                      fmt::format(format, std::forward<Arguments>(arguments)...));
  }

 private:
  [[nodiscard]] std::string get_location() const;
  [[nodiscard]] std::string clean_value(std::string_view text) const;
  [[noreturn]] void reject_xacro() const;

  const XmlFile* file_ = nullptr;
  const tinyxml2::XMLElement* element_ = nullptr;
};

class XmlFile {
 public:
  /// Expands the file with xacro if it uses xacro or there are `xacro_arguments`. Throws InputError
  /// if it cannot be read or is not well-formed.
  XmlFile(const std::filesystem::path& path, std::span<const std::string> xacro_arguments);
  ~XmlFile();
  XmlFile(const XmlFile&) = delete;
  XmlFile& operator=(const XmlFile&) = delete;

  [[nodiscard]] XmlNode get_root() const;
  /// Absolute. Relative URIs in the file start here.
  [[nodiscard]] const std::filesystem::path& get_directory() const { return directory_; }
  /// The file itself, and the files that xacro read for it.
  [[nodiscard]] const std::vector<std::string>& get_input_files() const { return input_files_; }

 private:
  friend XmlNode;

  void parse_text(const std::string& text);

  std::string source_;
  std::filesystem::path directory_;
  std::vector<std::string> input_files_;
  std::unique_ptr<tinyxml2::XMLDocument> document_;
  std::string xacro_error_;  ///< Why the file was not expanded; reported if its xacro is read.
};

}  // namespace grouser
