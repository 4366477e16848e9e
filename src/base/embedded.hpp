#pragma once

#include <span>
#include <string_view>

namespace grouser {

/// A file of the project that is compiled into the program, by cmake/embed.cmake.
struct EmbeddedFile {
  std::string_view name;  ///< Without folder or extension.
  std::string_view text;
};

std::span<const EmbeddedFile> built_in_robots();
std::span<const EmbeddedFile> built_in_policies();
std::span<const EmbeddedFile> built_in_reflexes();

}  // namespace grouser
