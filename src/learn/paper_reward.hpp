// The rewards of Pan et al. 2023, section 3.4. docs/methods.md says how each gap in it is read.
#pragma once

#include "control/situation.hpp"
#include "eval/metrics.hpp"

namespace grouser {

struct PaperWeights {
  float flipper_threshold = 0.1;  ///< λ1, per degree.
  float pitch_threshold = 0.33;   ///< λ2, per degree.
  float flipper = 0.005;          ///< κ1
  float pitch = 0.005;            ///< κ2
  float contact = 0.005;          ///< κ3
  float end = 1;                  ///< R
};

/// θ*: the steepest line from the front hinge to the ground ahead of it, raised by the wheel's
/// radius, as a flipper angle within the paper's ±60°.
float candidate_angle(const Robot& robot, float pitch, const Grid& grid,
                      std::span<const float> heights);

/// Eq. 4, from -1 to 0.
float flipper_reward(float angle, float candidate, float threshold);

/// The pitch at the last five decisions, the newest first.
using PitchHistory = std::array<float, 5>;

/// Eq. 5 and 6, from -1 to 0.
float pitch_reward(const PitchHistory& pitches, float threshold);

/// Where along the robot a contact is, from back to front.
enum class Region { rear_flipper, rear_chassis, front_chassis, front_flipper };

/// `along` is the contact's distance ahead of the chassis centre, in the chassis's axes.
Region region_of(const Robot& robot, float along);

/// Eq. 7 and 8, from the rearmost and the foremost contact: 0 or -1.
float contact_reward(Region rearmost, Region foremost);

/// Eq. 9, as a multiple of R.
float end_reward(Outcome outcome);

}  // namespace grouser
