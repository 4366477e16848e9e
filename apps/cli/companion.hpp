// `grouser` does not link DDS. It hands such work to a program beside it.
#pragma once

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/error.hpp"
#include "base/settings.hpp"

namespace grouser {

/// Becomes the program `name`, so that signals and the exit status are its own. It is given `first`
/// and then a word `key=value` for each entry. It is built only where `library` is installed.
[[noreturn]] inline void become_companion(const std::string& name, std::string_view library,
                                          const std::string& first,
                                          std::span<const Entry> entries) {
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  std::vector<std::string> words = {program, first};
  for (const Entry& entry : entries) words.push_back(entry.key + "=" + entry.value);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execv(program.c_str(), pointers.data());
  throw InputError(
      "cannot start {}: {}. It must be beside grouser: `./run build` builds both, with {}", program,
      std::strerror(errno), library);
}

}  // namespace grouser
