// Predicts from geometry alone how the robot rests on the ground, for a grid of flipper angles.
#pragma once

#include <vector>

#include "model/robot.hpp"

namespace grouser {

/// Evenly spaced angles of one end's flippers.
struct AngleGrid {
  static constexpr int count = 16;
  static_assert(count % register_width == 0);

  float first = 0;
  float step = 0;  ///< 0 if the flipper is absent, or can reach none of the angles.

  /// From `lowest` to `highest`, as far as the flipper's range allows.
  static AngleGrid of(const Flipper& flipper, float lowest, float highest);

  template <class Lane>
  [[nodiscard]] Lane angle(const Lane& index) const {
    return first + index * step;
  }
  /// Fractional, and within the grid.
  [[nodiscard]] float index(float angle) const {
    return step > 0 ? clamp((angle - first) / step, 0, count - 1) : 0;
  }
};

/// A value for each pair of angles: a row for each front angle, and in it each rear angle.
class AngleTable {
 public:
  /// One value before and one after a row may be read too.
  [[nodiscard]] const float* row(int front_index) const {
    return &values_[(front_index + 1) * AngleGrid::count];
  }
  float* row(int front_index) { return &values_[(front_index + 1) * AngleGrid::count]; }

  /// Bilinear. The indices are within the grid.
  [[nodiscard]] float at(Pair<float> indices) const;

 private:
  alignas(Register) std::array<float, (AngleGrid::count + 2) * AngleGrid::count> values_{};
};

/// How the robot rests at one place.
struct RestingPoses {
  AngleTable pitch;
  AngleTable height;  ///< Of the chassis centre, from the ground's zero.
  /// How far outward of the centre of mass each end's support lies, horizontally. Of the points
  /// that touch or nearly touch, it is the outermost.
  Pair<AngleTable> support;
};

/// The robot is split at its centre of mass. Each half needs some height to clear the ground, and
/// the robot tilts until both need the same, for only then is it supported on both sides. The
/// flippers are taken as rigid, and the centre of mass as it is with both straight out.
class PosePredictor {
 public:
  /// A pose that would be steeper is reported at this pitch.
  static constexpr float max_pitch = 65 * degree;

  /// `cell_width` is that of the ground that `predict` is given.
  PosePredictor(const Robot& robot, const Pair<AngleGrid>& angles, float cell_width);

  /// How many cells `predict` reads on each side of the chassis centre.
  [[nodiscard]] int reach() const { return reach_; }

  /// `ground` points at the height under the chassis centre. Heights are finite. Real-time safe.
  void predict(const float* ground, RestingPoses& poses) const noexcept;

 private:
  static constexpr int pitch_count = 27;
  static constexpr float pitch_step = 2 * max_pitch / (pitch_count - 1);
  using Row = std::array<float, AngleGrid::count>;

  /// One cell under one half of the robot at one pitch.
  struct Column {
    alignas(Register) Row depth;  ///< Of the underside below the chassis centre, for each angle.
    int cell;
    float lever;  ///< Outward from the centre of mass.
  };
  /// What one half needs at one pitch, for each angle.
  struct Clearance {
    alignas(Register) Row height;
    Row lever;
  };
  using Clearances = Pair<std::array<Clearance, pitch_count>>;

  static Clearance clear(const std::vector<Column>& half, const float* ground) noexcept;
  static void balance(const Clearances& needs, int front_index, int rear_index,
                      RestingPoses& poses) noexcept;

  int reach_;
  Pair<std::array<std::vector<Column>, pitch_count>> halves_;
};

}  // namespace grouser
