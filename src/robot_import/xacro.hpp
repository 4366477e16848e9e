// Runs the `xacro` program on the PATH, without a shell.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace grouser {

struct XacroExpansion {
  std::string text;
  std::vector<std::string> included_files;
};

/// `arguments` have the form `name:=value`. Throws InputError if xacro cannot be started, fails, or
/// prints more than `max_bytes`.
XacroExpansion expand_xacro(const std::filesystem::path& path,
                            std::span<const std::string> arguments, std::size_t max_bytes);

}  // namespace grouser
