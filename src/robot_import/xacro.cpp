#include "robot_import/xacro.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "base/error.hpp"
#include "import/outputs.hpp"

namespace grouser {
namespace {

class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "xacro's output");
  }
  ~FileDescriptor() { close(descriptor_); }
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;

  [[nodiscard]] int get() const { return descriptor_; }

  /// Stops at the end of the file, or once the result is longer than `max_bytes`.
  [[nodiscard]] std::string read_text(std::size_t max_bytes) const {
    std::string text;
    std::array<char, 1 << 16> block;
    for (ssize_t count = 0;
         text.size() <= max_bytes && (count = read(descriptor_, block.data(), block.size())) > 0;)
      text.append(block.data(), count);
    return text;
  }

 private:
  int descriptor_;
};

pid_t spawn_xacro(std::vector<std::string> arguments, const FileDescriptor& output,
                  const FileDescriptor& errors) {
  arguments.insert(arguments.begin(), "xacro");
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, "xacro", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) {
    throw InputError(
        "xacro is not on the PATH; source your ROS setup, or run `xacro FILE > robot.urdf` where "
        "it is installed and import robot.urdf");
  }
  if (error != 0) throw InputError("cannot start xacro: {}", std::strerror(error));
  return process;
}

/// Returns the standard output.
std::string run_xacro(const std::vector<std::string>& arguments, std::size_t max_bytes) {
  std::array<int, 2> pipe_ends = {-1, -1};
  std::ignore = pipe2(pipe_ends.data(), O_CLOEXEC);
  const FileDescriptor output(pipe_ends[0]);
  // Unlike a second pipe, a file cannot fill up and block xacro.
  const FileDescriptor errors(memfd_create("xacro-stderr", MFD_CLOEXEC));
  const pid_t process = spawn_xacro(arguments, FileDescriptor(pipe_ends[1]), errors);
  std::string text = output.read_text(max_bytes);
  if (text.size() > max_bytes) kill(process, SIGKILL);
  int status = 0;
  waitpid(process, &status, 0);
  if (text.size() > max_bytes)
    throw InputError("xacro's output is longer than the limit of {} MiB", max_bytes >> 20);
  if (status == 0) return text;
  // The cause is at the end, after any warnings.
  constexpr off_t max_message_bytes = 1000;
  const off_t size = lseek(errors.get(), 0, SEEK_END);
  lseek(errors.get(), std::max<off_t>(size - max_message_bytes, 0), SEEK_SET);
  throw InputError("xacro failed: {}", one_line(errors.read_text(max_message_bytes)));
}

}  // namespace

XacroExpansion expand_xacro(const std::filesystem::path& path,
                            std::span<const std::string> arguments, std::size_t max_bytes) {
  // An absolute path cannot be parsed as an option, and makes every included path absolute.
  std::vector<std::string> command = {std::filesystem::absolute(path)};
  command.append_range(arguments);
  XacroExpansion expansion = {run_xacro(command, max_bytes), {}};
  command.insert(command.begin(), "--deps");
  std::string paths = run_xacro(command, max_bytes);
  paths.erase(paths.find_last_not_of(" \n") + 1);
  // The paths are separated by spaces, and may contain spaces.
  for (std::size_t start = 0; start < paths.size();) {
    const std::size_t end = std::min(paths.find(" /", start), paths.size());
    expansion.included_files.push_back(paths.substr(start, end - start));
    start = end + 1;
  }
  return expansion;
}

}  // namespace grouser
