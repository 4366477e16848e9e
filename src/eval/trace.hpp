// One episode, sample by sample, as any engine can tell it. Reports are drawn from these.
#pragma once

#include <deque>
#include <vector>

#include "eval/arena.hpp"

namespace grouser {

/// The robot at one tick, in the side view and in the course's coordinates.
struct Moment {
  Seconds time = 0;
  Point centre = {0, 0};  ///< Of the chassis. This and the next three are the truth.
  float pitch = 0;
  Pair<float> angles = {0, 0};
  std::vector<Point> contacts = {};  ///< Those that bear load.

  float request = 0;  ///< The operator's speed.
  /// The profile that came with this tick, if one did. An unknown height is NaN.
  std::vector<Point> perceived = {};
  Decision decision = {};

  /// Takes the last three from a tick, once `centre` is set.
  void note(const Inputs& inputs, const Decision& answer);
};

struct Trace {
  /// Of a longer episode only the end is kept, which is where a failure is.
  static constexpr Seconds longest = 300;

  std::shared_ptr<const Course> course;
  Lines lines = {};
  /// One for each sample period, and last the pose in which the episode ended.
  std::deque<Moment> moments = {};
  Episode episode = {};

  void add(Moment moment);
};

/// The pose and the contacts of one robot of the planar simulator.
template <class Lane>
Moment moment_of(const Simulator<Lane>& simulator, int lane, Seconds time);

}  // namespace grouser
