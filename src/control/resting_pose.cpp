#include "control/resting_pose.hpp"

#include "model/outline.hpp"

namespace grouser {
namespace {

constexpr float nothing = -1e3;  // m; the depth where no part of the robot is.

/// How far below the chassis centre a capsule reaches at the horizontal distance `x`.
Register depth_of(const CapsuleSize& size, const Vec2<Register>& root, const Vec2<Register>& axis,
                  float x) {
  constexpr int circles = 48;  // The scallops between them are a fraction of a millimetre deep.
  const Capsule<Register> capsule = size.at(root, axis);
  Register depth = nothing;
  for (int circle = 0; circle <= circles; ++circle) {
    const Register along = size.length * circle / circles;
    const Vec2<Register> centre = capsule.centre_at(along);
    const Register radius = capsule.radius_at(along);
    const Register squared = radius * radius - (x - centre.x) * (x - centre.x);
    depth = select(squared > 0.F, max(depth, sqrt(abs(squared)) - centre.z), depth);
  }
  return depth;
}

/// Of the chassis and one end's flipper.
Register depth_of(const Robot& robot, const Outline<Register>& outline, End end, float x) {
  return max(
      depth_of(CapsuleSize(robot.chassis), outline.hinge[rear], outline.forward, x),
      depth_of(CapsuleSize(robot.flippers[end]), outline.hinge[end], outline.direction[end], x));
}

}  // namespace

AngleGrid AngleGrid::of(const Flipper& flipper, float lowest, float highest) {
  const float first = clamp(lowest, flipper.min_angle, flipper.max_angle);
  return {first, (clamp(highest, flipper.min_angle, flipper.max_angle) - first) / (count - 1)};
}

float AngleTable::at(Pair<float> indices) const {
  const int front_index = static_cast<int>(indices[front]);
  const int rear_index = static_cast<int>(indices[rear]);
  const auto mix = [](float low, float high, float share) { return low + share * (high - low); };
  const auto along = [&](const float* values) {
    return mix(values[rear_index], values[rear_index + 1], indices[rear] - rear_index);
  };
  return mix(along(row(front_index)), along(row(front_index + 1)), indices[front] - front_index);
}

PosePredictor::PosePredictor(const Robot& robot, const Pair<AngleGrid>& angles, float cell_width)
    : reach_(static_cast<int>(robot.reach() / cell_width)) {
  for (int level = 0; level < pitch_count; ++level) {
    const float pitch = level * pitch_step - max_pitch;
    const float balance_x = centre_of_mass(robot, outline_of<float>(robot, pitch, {0, 0})).x;
    for (int cell = -reach_; cell <= reach_; ++cell) {
      const float x = cell * cell_width;
      for (const End end : ends) {
        // The cell under the centre of mass belongs to both halves.
        Column column = {.depth = {}, .cell = cell, .lever = outward(end) * (x - balance_x)};
        if (column.lever < -cell_width / 4) continue;
        for (int index = 0; index < AngleGrid::count; index += register_width) {
          const Register angle = angles[end].angle(Register::indices() + index);
          depth_of(robot, outline_of<Register>(robot, pitch, {angle, angle}), end, x)
              .store(&column.depth[index]);
        }
        if (std::ranges::max(column.depth) > nothing) halves_[end][level].push_back(column);
      }
    }
  }
}

PosePredictor::Clearance PosePredictor::clear(const std::vector<Column>& half,
                                              const float* ground) noexcept {
  Clearance clearance;
  for (int index = 0; index < AngleGrid::count; index += register_width) {
    Register height = nothing;
    Register lever = 0;
    for (const Column& column : half) {
      const Register needed = Register::load(&column.depth[index]) + ground[column.cell];
      lever = select(needed > height, Register(column.lever), lever);
      height = max(height, needed);
    }
    height.store(&clearance.height[index]);
    lever.store(&clearance.lever[index]);
  }
  return clearance;
}

/// Raises the nose until the rear half needs as much height as the front, in each lane.
void PosePredictor::balance(const Clearances& needs, int front_index, int rear_index,
                            RestingPoses& poses) noexcept {
  const auto front_height = [&](int level) { return needs[front][level].height[front_index]; };
  const auto excess = [&](int level) {
    return front_height(level) - Register::load(&needs[rear][level].height[rear_index]);
  };
  int level = 0;
  while (level + 2 < pitch_count && !any(excess(level + 1) <= 0.F)) ++level;

  // Each lane ends up with the two pitches on either side of its balance.
  Register lower = 0;
  Pair<Register> excesses = {0, 0};
  Pair<Register> heights = {0, 0};
  Pair<Register> support = {0, 0};
  for (Register::Mask rising = lower == 0.F; level + 1 < pitch_count && any(rising); ++level) {
    lower = select(rising, Register(level), lower);
    for (const int side : {0, 1}) {
      excesses[side] = select(rising, excess(level + side), excesses[side]);
      heights[side] = select(rising, Register(front_height(level + side)), heights[side]);
    }
    support[front] =
        select(rising, Register(needs[front][level].lever[front_index]), support[front]);
    support[rear] =
        select(rising, Register::load(&needs[rear][level + 1].lever[rear_index]), support[rear]);
    rising = rising && excesses[1] > 0.F;
  }
  const Register share = clamp(excesses[0] / max(excesses[0] - excesses[1], 1e-6F), 0, 1);
  ((lower + share) * pitch_step - max_pitch).store(poses.pitch.row(front_index) + rear_index);
  (heights[0] + share * (heights[1] - heights[0]))
      .store(poses.height.row(front_index) + rear_index);
  for (const End end : ends) support[end].store(poses.support[end].row(front_index) + rear_index);
}

void PosePredictor::predict(const float* ground, RestingPoses& poses) const noexcept {
  Clearances needs;
  for (const End end : ends) {
    for (int level = 0; level < pitch_count; ++level)
      needs[end][level] = clear(halves_[end][level], ground);
  }
  for (int front_index = 0; front_index < AngleGrid::count; ++front_index) {
    for (int rear_index = 0; rear_index < AngleGrid::count; rear_index += register_width)
      balance(needs, front_index, rear_index, poses);
  }
}

}  // namespace grouser
