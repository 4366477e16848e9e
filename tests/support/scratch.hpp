#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/files.hpp"

namespace grouser {

/// A folder that lasts for one test.
class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / "grouser-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) std::abort();
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  [[nodiscard]] std::string read(const std::string& name) const {
    return read_file(*this / name, 64 * mebibyte);
  }
  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, std::string_view contents) const {
    write_file(*this / name, contents);
    return *this / name;
  }

 private:
  std::string path_;
};

}  // namespace grouser
