#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace grouser {

inline constexpr std::size_t mebibyte = 1 << 20;

/// False too where the system will not say.
bool is_present(const std::filesystem::path& path);

/// The whole file. Throws InputError if it cannot be read or is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Call it for each output of a command, before the work. Throws InputError if `path` is one of
/// `inputs` under any name or link, cannot be written as a regular file, or is a non-empty file
/// while `overwrite` is false.
void check_free(const std::filesystem::path& path, bool overwrite,
                std::span<const std::string> inputs = {});

/// Replaces the file atomically: after a crash or a full disk it has the old contents or the new.
/// Follows symbolic links and keeps permissions. Throws InputError with the system's reason.
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace grouser
