#pragma once

#include <optional>
#include <span>

#include "perception/transform.hpp"

namespace grouser::bridge {

struct Floor {
  Position up;   ///< Its normal, on the side of the sensor.
  double depth;  ///< Of the sensor above it.
};

/// The plane with the most points among those that lie below `sensor` and within 50° of level, so
/// that no wall or ceiling is taken for it. Absent if none has enough.
std::optional<Floor> find_floor(std::span<const Vec3<float>> points, const Position& sensor);

}  // namespace grouser::bridge
