// Scripted crossings, driven the same way in the simulator and in Chipmunk.
#pragma once

#include "base/random.hpp"
#include "chipmunk/chipmunk_robot.hpp"

namespace grouser {

struct Crossing {
  Robot robot;
  Course course;
  Friction friction;
  float speed;
  /// Flipper setpoints, each held for the same time. They repeat if the crossing lasts longer.
  std::vector<Pair<float>> script;
};

/// One of the paper's three families, three times in five for NuBot, with a blind flipper script.
Crossing draw_crossing(Random random);

enum class Outcome { reached, tipped, stuck };

struct Trace {
  Outcome outcome = Outcome::stuck;
  std::vector<float> pitches;  ///< Ten a second.
};

/// `step` divides a tenth of a second.
Trace cross_in_simulator(const Crossing& crossing, float step = physics_step);
Trace cross_in_chipmunk(const Crossing& crossing, ChipmunkSettings settings);

/// How alike two engines are over many crossings.
class Agreement {
 public:
  void add(const Trace& one, const Trace& other);

  /// The share of crossings with the same outcome.
  [[nodiscard]] double outcomes() const { return static_cast<double>(agreed_) / crossings_; }
  /// Of the pitch at equal times, over all the crossings that both finish, rad.
  [[nodiscard]] double pitch_rms() const { return std::sqrt(squares_ / samples_); }
  /// How many crossings ended this way in both.
  [[nodiscard]] int count(Outcome outcome) const { return counts_[static_cast<int>(outcome)]; }

 private:
  int crossings_ = 0;
  int agreed_ = 0;
  std::array<int, 3> counts_ = {};
  double squares_ = 0;
  int samples_ = 0;
};

}  // namespace grouser
