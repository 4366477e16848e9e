#include "control/observer.hpp"

#include <fmt/core.h>

#include "control/smooth_layout.hpp"
#include "model/outline.hpp"

namespace grouser {
namespace {

constexpr int paper_cells = 15;
constexpr float paper_cell_width = 0.15;

constexpr int paired_cells = smooth_cells - skipped_cells - single_cells;
constexpr int smooth_heights = single_cells + paired_cells / 2;
constexpr int smooth_shares = (smooth_cells - skipped_cells) / cells_per_share;
constexpr auto smooth_scalars = std::to_array<const char*>(
    {"pitch", "pitch_rate", "speed", "reversed", "terrain_noise", "slip", "leading_angle",
     "leading_error", "leading_effort", "leading_clearance", "trailing_angle", "trailing_error",
     "trailing_effort", "trailing_clearance"});

/// How far the outer half of a flipper is above the ground.
float clearance(const View& view, const Grid& grid, const Flipper& flipper, Point hinge,
                Point direction) {
  constexpr float far = 1;
  if (!flipper.present()) return far;
  const CapsuleSize size(flipper);
  const auto capsule = size.at(broadcast<Register>(hinge), broadcast<Register>(direction));
  Register least = far;
  for (int cell = 0; cell < grid.count; cell += register_width) {
    const Vec2<Register> ground = {grid.x(cell) + Register::indices() * grid.dx,
                                   Register::load(&view.heights[cell])};
    const Register along = clamp(capsule.nearest_along(ground), size.length / 2, size.length);
    const Vec2<Register> offset = capsule.centre_at(along) - ground;
    // Ground above the flipper's axis is a wall, which is as near as it is sideways.
    const Register distance = length(Vec2<Register>{offset.x, max(offset.z, 0.F)});
    least = min(least, distance - capsule.radius_at(along));
  }
  return smallest(least);
}

}  // namespace

Layout Layout::paper(const Robot& robot) {
  float slowest = 2 * pi;
  for (const Flipper& flipper : robot.flippers) {
    if (flipper.present()) slowest = min(slowest, flipper.max_rate);
  }
  return {
      Kind::paper, paper_increment / slowest, {paper_cells, paper_cell_width}, 0.5, 60 * degree};
}

Layout Layout::smooth(const Robot& robot, float period) {
  return {Kind::smooth,
          period,
          {smooth_cells, robot.reach() / cells_per_reach},
          0.35F * robot.reach(),
          80 * degree};
}

std::vector<std::string> Layout::input_names() const {
  std::vector<std::string> names;
  const auto add_series = [&](const char* name, int count) {
    for (int i = 0; i < count; ++i) names.push_back(fmt::format("{}_{}", name, i));
  };
  if (kind == Kind::paper) {
    add_series("height", paper_cells);
    names.insert(names.end(), {"leading_angle", "trailing_angle", "pitch"});
  } else {
    add_series("height_over_track", smooth_heights);
    add_series("unknown_share", smooth_shares);
    names.insert(names.end(), smooth_scalars.begin(), smooth_scalars.end());
  }
  return names;
}

int Layout::inputs() const {
  return kind == Kind::paper ? paper_cells + 3
                             : smooth_heights + smooth_shares + smooth_scalars.size();
}

int Layout::outputs() const { return kind == Kind::paper ? 1 + paper_actions : 2; }

void Observer::observe(const Situation& situation, std::span<float> inputs) noexcept {
  const bool paper = layout_->kind == Layout::Kind::paper;
  look(situation, layout_->grid, -robot_->ride_height(), paper ? nullptr : &filter_, view_);
  const float pitch_change = has_past_ ? situation.pitch - last_pitch_ : 0;
  has_past_ = true;
  last_pitch_ = situation.pitch;
  if (paper) {
    observe_paper(inputs.data());
  } else {
    observe_smooth(view_.reversed ? -pitch_change : pitch_change, inputs.data());
  }
}

void Observer::observe_paper(float* inputs) const noexcept {
  constexpr float bound = 8;  // What the replay memory can store.
  for (int cell = 0; cell < paper_cells; ++cell) {
    *inputs++ = clamp(view_.heights[cell] / layout_->height_scale, -bound, bound);
  }
  for (const float angle : {view_.angles[front], view_.angles[rear], view_.pitch}) {
    *inputs++ = angle / layout_->angle_limit;
  }
}

void Observer::observe_smooth(float pitch_change, float* inputs) const noexcept {
  const Grid& grid = layout_->grid;
  const float per_height = 1 / layout_->height_scale;
  const Outline<float> outline = outline_of(*robot_, view_.pitch, view_.angles);

  // Heights are taken square to the track, so that a slope which the robot lies on reads as zero.
  Heights over_track;
  for (int cell = 0; cell < smooth_cells; cell += register_width) {
    const Vec2<Register> ground = {grid.x(cell) + Register::indices() * grid.dx,
                                   Register::load(&view_.heights[cell])};
    const Register height =
        cross(broadcast<Register>(outline.forward), ground) + robot_->ride_height();
    compress(height * per_height).store(&over_track[cell]);
  }
  inputs = std::copy_n(&over_track[skipped_cells], single_cells, inputs);
  for (int cell = skipped_cells + single_cells; cell < smooth_cells; cell += 2) {
    *inputs++ = (over_track[cell] + over_track[cell + 1]) / 2;
  }
  for (int cell = skipped_cells; cell < smooth_cells; cell += cells_per_share) {
    float known = 0;
    for (int i = 0; i < cells_per_share; ++i) known += view_.known[cell + i];
    *inputs++ = 1 - known / cells_per_share;
  }

  *inputs++ = 2.5F * view_.pitch;
  *inputs++ = compress(3 * pitch_change / layout_->period);
  *inputs++ = 4 * view_.speed / robot_->tracks.max_speed - 2;
  *inputs++ = view_.reversed ? 1 : 0;
  *inputs++ = compress(3 * filter_.noise() * per_height);
  *inputs++ = 2 * filter_.slip();
  const Pair<float> efforts = view_.turn(efforts_);
  const Pair<const Flipper*> flippers =
      view_.turn(Pair<const Flipper*>{&robot_->flippers[front], &robot_->flippers[rear]});
  for (const End end : ends) {
    *inputs++ = 2 * view_.angles[end];
    *inputs++ = compress(8 * (view_.setpoints[end] - view_.angles[end]));
    *inputs++ = efforts[end];
    *inputs++ = compress(
        2 * per_height *
        clearance(view_, grid, *flippers[end], outline.hinge[end], outline.direction[end]));
  }
}

Pair<float> Observer::goal_of_outputs(std::span<const float> outputs) noexcept {
  if (layout_->kind == Layout::Kind::paper) {
    const std::span<const float> advantages = outputs.subspan(1, paper_actions);
    return goal_of_action(std::ranges::max_element(advantages) - advantages.begin());
  }
  const Pair<float> wanted = view_.turn(Pair<float>{outputs[0], outputs[1]});
  Pair<float> turns;
  for (const End end : ends) {
    const float output = clamp(wanted[end], -1, 1);
    efforts_[end] = (output - clamp(output, -dead_band, dead_band)) / (1 - dead_band);
    turns[end] = efforts_[end] * robot_->flippers[end].max_rate * layout_->period;
  }
  return goal_after(turns);
}

Pair<float> Observer::goal_of_action(int paper_action) noexcept {
  const int leading = paper_action / 3 - 1;
  const int trailing = paper_action % 3 - 1;
  return goal_after(view_.turn(Pair<float>{leading * paper_increment, trailing * paper_increment}));
}

Pair<float> Observer::goal_after(const Pair<float>& turns) const noexcept {
  const Pair<float> from = view_.turn(view_.setpoints);
  const float limit = layout_->angle_limit;
  return {clamp(from[front] + turns[front], -limit, limit),
          clamp(from[rear] + turns[rear], -limit, limit)};
}

}  // namespace grouser
