#include "base/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "base/error.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

/// The path that opening `path` would write, which may not exist yet. Throws InputError if that is
/// anything but a regular file, since a rename would replace even a device.
fs::path resolve_output_path(const fs::path& path) {
  constexpr int max_link_count = 40;  // Linux's limit.
  fs::path target = path;
  std::error_code ignored;
  for (int link_count = 0; fs::is_symlink(target, ignored); ++link_count) {
    if (link_count == max_link_count)
      throw InputError("cannot write {}: {}", path.string(), std::strerror(ELOOP));
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  if (!target.has_filename() || (is_present(path) && !fs::is_regular_file(target, ignored)))
    throw InputError("cannot write \"{}\": give the name of a file", path.string());
  return target;
}

/// Creates a file in `directory` under a name that nothing has. On failure the file is null, and
/// errno has the reason.
std::pair<File, fs::path> create_temporary_file(const fs::path& directory) {
  for (int number = 1;; ++number) {
    fs::path path = directory / fmt::format(".grouser-{}.partial", number);
    File file(std::fopen(path.c_str(), "wbxe"));
    if (file || errno != EEXIST) return {std::move(file), std::move(path)};
  }
}

}  // namespace

bool is_present(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::string contents;
  // A pipe has no size, and is measured as it is read.
  std::error_code no_size;
  const std::size_t size = std::filesystem::file_size(path, no_size);
  const auto check = [&](std::size_t bytes) {
    if (bytes > max_bytes)
      throw InputError("{}: longer than the limit of {} MiB", path.string(), max_bytes / mebibyte);
  };
  if (file && !no_size) {
    check(size);
    contents.reserve(size);
  }
  std::array<char, 1 << 16> block;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    check(contents.size());
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  return contents;
}

void check_free(const std::filesystem::path& path, bool overwrite,
                std::span<const std::string> inputs) {
  const fs::path target = resolve_output_path(path);
  for (std::error_code absent; const std::string& input : inputs) {
    if (fs::equivalent(target, input, absent))
      throw InputError("{} is also an input; name another file", path.string());
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0)
    throw InputError("cannot write {}: its folder: {}", path.string(), std::strerror(errno));
  if (!overwrite && is_present(target) && !fs::is_empty(target))
    throw InputError("{} is there already: add --overwrite to replace it", path.string());
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  const fs::path target = resolve_output_path(path);
  const auto [file, temporary_path] = create_temporary_file(target.parent_path());
  if (!file) throw InputError("cannot write {}: {}", path.string(), std::strerror(errno));
  std::error_code ignored;  // Some file systems, such as FAT, have no permissions.
  if (const fs::file_status status = fs::status(target, ignored); fs::exists(status))
    fs::permissions(temporary_path, status.permissions() & fs::perms::all, ignored);
  const bool written =
      std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
      std::rename(temporary_path.c_str(), target.c_str()) == 0;
  if (!written) {
    const std::string reason = std::strerror(errno);
    std::remove(temporary_path.c_str());
    throw InputError("cannot write {}: {}", path.string(), reason);
  }
}

}  // namespace grouser
