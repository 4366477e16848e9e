// What both importers write.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace grouser {

/// Where an importer's results go.
struct Destination {
  std::string out;
  std::string picture;
  bool overwrite = false;

  struct File {
    std::filesystem::path path;
    std::string contents;
  };

  /// The flags --out, --picture and --overwrite.
  std::vector<Field> fields();
  /// `given`, or if that is empty, `out` with `ending` in place of its extension.
  [[nodiscard]] std::string beside(const std::string& given, const std::string& ending) const;
  /// Throws InputError, before writing any, if one would replace `input`, one of `other_inputs`,
  /// another of them, or without `overwrite`, a file with other contents.
  void write(const std::vector<File>& files, const std::filesystem::path& input,
             std::vector<std::string> other_inputs = {}) const;
};

/// With control characters as spaces, so that a user's name cannot end a comment.
std::string one_line(std::string_view text);

/// Broken at spaces into lines of about `width` letters.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

/// Lines that each begin with `margin`: the title, and under it the notes. Empty if there are none.
std::string listed(std::string_view title, const std::vector<std::string>& notes,
                   std::string_view margin = "");

}  // namespace grouser
