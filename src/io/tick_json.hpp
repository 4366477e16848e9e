// The lines of `grouser drive --stdio`. docs/runtime.md lists their fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/messages.hpp"

namespace grouser {

/// One tick's inputs, with the storage that they point into.
class Tick {
 public:
  static constexpr std::size_t max_terrain_samples = 10'000;

  Tick() = default;
  Tick(const Tick&) = delete;
  Tick& operator=(const Tick&) = delete;

  Seconds time = 0;
  Inputs inputs;
  std::vector<float> terrain;
  std::vector<std::optional<float>> watched_joints;
};

/// Whether unreadable text has a `stop` key that is not plainly false or null.
bool may_request_stop(std::string_view text);

/// Reads one line into `tick`, and returns what is wrong with it, if anything. An unreadable line
/// asks for no motion, keeps only a stop, and if it has no time, keeps that of the one before.
std::string parse_tick(std::string_view line, const Robot& robot, Tick& tick);

/// One line, with its newline. `problem` is added if there is one.
std::string answer_of(Seconds time, const Decision& decision, const std::string& problem);

}  // namespace grouser
