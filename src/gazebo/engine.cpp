#include "gazebo/engine.hpp"

#include <fmt/format.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

// Exit statuses.
constexpr int not_isolated = 77;
constexpr int not_started = 127;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start Gazebo");
  return result;
}

bool has_only_loopback() {
  const std::unique_ptr<struct if_nameindex[], decltype(&if_freenameindex)> names(if_nameindex(),
                                                                                  if_freenameindex);
  return names && names[0].if_index != 0 && names[1].if_index == 0;
}

/// Moves this process into a new network that has only loopback. Safe between fork and exec.
bool isolate() noexcept {
  if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
  ifreq loopback = {{"lo"}, {}};
  loopback.ifr_flags = IFF_UP;
  return ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) == 0;
}

}  // namespace

fs::path find_gazebo() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(fs::read_symlink("/proc/self/exe").parent_path().string() + ":" +
                             (path != nullptr ? path : ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path program = fs::path(folder) / "grouser-gazebo";
    if (program.is_absolute() && access(program.c_str(), X_OK) == 0) return program;
  }
  throw InputError(
      "the Gazebo engine is not installed. Run ./run gazebo in Grouser's source folder, which adds "
      "about 3 GB there. To use it from elsewhere, put its build/grouser-gazebo on the PATH");
}

Engine::Engine(const World& world, bool open_network) {
  try {
    start(world, open_network);
  } catch (...) {
    stop();
    throw;
  }
}

Engine::~Engine() { stop(); }

void Engine::start(const World& world, bool open_network) {
  const std::string program = find_gazebo();
  std::string folder = fs::temp_directory_path() / (wire::folder_prefix + std::string("XXXXXX"));
  checked(mkdtemp(folder.data()) != nullptr ? 0 : -1);
  folder_ = folder;
  const std::string world_file = folder_ / "world.sdf";
  log_ = checked(memfd_create("log", MFD_CLOEXEC));
  write_file(world_file, sdf_of(world, false));
  write_file(folder_ / world.mesh_file, stl_of(world.site.mesh));

  // Nothing is inherited, since the plugin paths of a ROS installation would break this Gazebo.
  const std::string home = "HOME=" + folder;
  const std::string partition = "GZ_PARTITION=" + folder_.filename().string();
  const std::array<const char*, 5> environment = {
      home.c_str(), partition.c_str(), "GZ_IP=127.0.0.1", "OPENBLAS_NUM_THREADS=1", nullptr};
  const bool must_isolate = !open_network && !has_only_loopback();
  std::array<int, 2> sockets = {};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()));
  socket_ = sockets[0];
  process_ = fork();
  if (process_ == 0) {
    setpgid(0, 0);  // Ctrl-C then ends it through its socket, and it clears its folder.
    dup2(sockets[1], STDIN_FILENO);
    dup2(log_, STDOUT_FILENO);
    dup2(log_, STDERR_FILENO);
    if (must_isolate && !isolate()) _exit(not_isolated);
    execle(program.c_str(), program.c_str(), world_file.c_str(), nullptr, environment.data());
    _exit(not_started);
  }
  close(sockets[1]);
  checked(process_);

  const wire::Setup setup = setup_of(world);
  if (!wire::send<wire::Setup>(socket_, {&setup, 1}) || !receive()) explain_death(false);
}

void Engine::explain_death(bool may_have_diverged) {
  int status = 0;
  waitpid(std::exchange(process_, -1), &status, 0);
  // ODE and DART assert on a state that is not finite.
  if (may_have_diverged && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT) return;
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_isolated) {
    throw InputError(
        "Gazebo listens on every network interface, and this system does not let Grouser give it a "
        "network of its own. On a network that you trust, give --open-network");
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_started)
    throw std::runtime_error("grouser-gazebo cannot be started; run ./run gazebo again");
  throw std::runtime_error(fmt::format(
      "grouser-gazebo {} {}. {}", WIFSIGNALED(status) ? "died of signal" : "exited with",
      WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
      read_file(fmt::format("/proc/self/fd/{}", log_), 16 * mebibyte)));
}

void Engine::stop() noexcept {
  if (socket_ >= 0) close(socket_);
  if (log_ >= 0) close(log_);
  if (process_ > 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

bool Engine::step(const wire::Order& order) {
  if (wire::send<wire::Order>(socket_, {&order, 1}) && receive()) return true;
  explain_death(true);
  return false;
}

bool Engine::receive() {
  if (!wire::receive<wire::Report>(socket_, {&report_, 1})) return false;
  points_.resize(report_.point_count);
  return wire::receive<wire::Triple>(socket_, points_);
}

}  // namespace grouser
