// Learns the default reflex from simulated falls.
#pragma once

#include <cstdint>
#include <string>

#include "model/robot.hpp"

namespace grouser {

struct ReflexSettings {
  /// Manoeuvres to simulate: of half a second each for a risk reflex, and of 12 s for a governor.
  /// Time is in proportion.
  int samples = 200'000;
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 is one a core. The result does not depend on it.
};

/// A line for the user, if this robot's reflex takes more than seconds to learn.
std::string reflex_notice(const Robot& robot);

/// The text of a reflex file: a risk reflex for a robot with flippers, and else a governor.
std::string learn_default_reflex(const Robot& robot, const ReflexSettings& settings = {});

}  // namespace grouser
