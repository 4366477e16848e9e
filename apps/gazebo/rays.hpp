// Casts rays at rigid bodies of triangles. Gazebo's own lidar renders pictures, which without a
// graphics card takes several times as long as the physics.
#pragma once

#include <memory>
#include <vector>

#include "gazebo/wire.hpp"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace grouser {

/// The rows of a rotation, each followed by the translation along that axis.
using Matrix = std::array<float, 12>;

struct Fan {
  int columns = 0;
  int rings = 0;
  float lowest = 0;  ///< rad above the sensor's x-y plane.
  float highest = 0;
  float min_range = 0;
  float max_range = 0;
};

class Rays {
 public:
  Rays();

  /// Three corners a triangle, in the body's frame. Bodies are numbered from 0 as they are added.
  void add_body(std::span<const wire::Triple> corners);
  /// One pose for each body. It comes before any cast.
  void place(std::span<const Matrix> poses);

  /// The returns, in the sensor's frame. `phase` turns the beams by that share of a column.
  void scan(const Matrix& sensor, const Fan& fan, float phase,
            std::vector<wire::Triple>& points) const;
  /// Whether the first body, unmoved, lies within `distance` along a unit `direction`.
  [[nodiscard]] bool first_body_within(const wire::Triple& start, const wire::Triple& direction,
                                       float distance) const;

 private:
  using Scene = std::unique_ptr<RTCSceneTy, void (*)(RTCSceneTy*)>;

  [[nodiscard]] Scene new_scene() const;

  std::unique_ptr<RTCDeviceTy, void (*)(RTCDeviceTy*)> device_;
  std::vector<Scene> bodies_;
  Scene world_;
};

}  // namespace grouser
