// One world in Gazebo, which runs in a process of its own.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "gazebo/world_file.hpp"

namespace grouser {

/// The program `grouser-gazebo`: beside this one, or on the PATH. Throws InputError, which says how
/// to get it.
std::filesystem::path find_gazebo();

class Engine {
 public:
  /// Gazebo listens on every network interface whatever it is told, so unless `open_network`, it
  /// gets a network of its own. Throws InputError if the system refuses that.
  Engine(const World& world, bool open_network);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// One sample period. False, and for the last time, if the solver diverged and took Gazebo
  /// with it. Throws, with its log, at any other death.
  bool step(const wire::Order& order);

  [[nodiscard]] const wire::Report& report() const { return report_; }
  /// The scan that the last order asked for.
  [[nodiscard]] std::span<wire::Triple> points() { return points_; }

 private:
  void start(const World& world, bool open_network);
  void stop() noexcept;
  bool receive();
  void explain_death(bool may_have_diverged);

  std::filesystem::path folder_;  ///< Its files, and its home.
  int socket_ = -1;
  int log_ = -1;
  pid_t process_ = -1;
  wire::Report report_;
  std::vector<wire::Triple> points_;
};

}  // namespace grouser
