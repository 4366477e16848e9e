// From a posed description and its flippers to the figures of a robot file.
#pragma once

#include "robot_import/flipper_figures.hpp"

namespace grouser {

struct Survey {
  Robot robot;                             ///< Only which flippers it has, and its watched joints.
  Point centre = {0, 0};                   ///< Of the chassis, in the posed description.
  Pair<std::vector<JointMapping>> joints;  ///< As the flippers that were found.
};

/// Throws InputError if the description has no mass, or lacks a mesh that matters.
Survey survey(const Posed& posed, const FlipperSearch& flippers, bool skip_missing_meshes,
              Figures& figures);

/// Says why `shape` could not be loaded, and what to do.
[[noreturn]] void reject_missing(const Posed& posed, const Description::Shape& shape);

}  // namespace grouser
