// The figures here are those of control/observer.cpp and control/terrain_view.cpp. A test holds the
// two to the same results.
#include "onnx/observation.hpp"

#include <fmt/core.h>

#include <numeric>

#include "model/outline.hpp"

#include "control/smooth_layout.hpp"

namespace grouser {
namespace {

Tensor mirrored(const Tensor& tensor, int count) { return columns(tensor, count - 1, count, -1); }

/// The means of runs of `run` columns, from `first` to `end`.
Tensor pooled(const Tensor& tensor, int first, int end, int run) {
  const int count = (end - first) / run;
  Tensor total = columns(tensor, first, count, run);
  for (int i = 1; i < run; ++i) total = total + columns(tensor, first + i, count, run);
  return total / run;
}

struct Rim {
  Tensor height;    ///< `max_terrain_height` if there is none.
  Tensor distance;  ///< In cells; their count if there is none.
};

/// For each cell, the nearest known one that is not after it.
Rim rim_before(const Tensor& heights, int count) {
  std::vector<float> places(count);
  std::iota(places.begin(), places.end(), 1);
  std::vector<float> not_after(count * count);
  for (int cell = 0; cell < count; ++cell) std::fill_n(&not_after[cell * count], cell + 1, 1);

  const Tensor place = constant({count}, places);
  const Tensor known_places = select(abs(heights) < max_terrain_height, place, 0);
  const Tensor candidates =
      operation("Unsqueeze", {known_places, integers({1})}) * constant({count, count}, not_after);
  const Tensor nearest =
      operation("ReduceMax", {candidates}, {{"axes", Tensor::Integers{2}}, {"keepdims", 0}});
  const Tensor height =
      operation("GatherElements", {heights, to_integers(max(nearest - 1, 0))}, {{"axis", 1}});
  return {select(0 < nearest, height, max_terrain_height),
          select(0 < nearest, place - nearest, count)};
}

/// As `fill_unknown`.
Tensor filled(const Tensor& heights, const Grid& grid, float fallback) {
  constexpr Slopes slopes;
  const Rim left = rim_before(heights, grid.count);
  const Rim mirror = rim_before(mirrored(heights, grid.count), grid.count);
  const Rim right = {mirrored(mirror.height, grid.count), mirrored(mirror.distance, grid.count)};
  const Tensor rim = min(left.height, right.height);
  const Tensor slope =
      select(max(left.height, right.height) < max_terrain_height, slopes.between, slopes.beyond);
  return select(rim < max_terrain_height,
                rim - slope * min(left.distance, right.distance) * grid.dx, fallback);
}

Tensor clearance(const Vec2<Tensor>& ground, const Flipper& flipper, const Vec2<Tensor>& hinge,
                 const Vec2<Tensor>& direction) {
  constexpr float far = 1;
  if (!flipper.present()) return far;
  const CapsuleSize size(flipper);
  const Capsule<Tensor> capsule = size.at(hinge, direction);
  const Tensor along = clamp(capsule.nearest_along(ground), size.length / 2, size.length);
  const Vec2<Tensor> offset = capsule.centre_at(along) - ground;
  const Tensor gap = length(Vec2<Tensor>{offset.x, max(offset.z, 0)}) - capsule.radius_at(along);
  return min(operation("ReduceMin", {gap}, {{"axes", Tensor::Integers{1}}}), far);
}

}  // namespace

ObserverGraph::ObserverGraph(const Robot& robot, const Layout& layout, Model& model)
    : robot_(robot), layout_(layout) {
  const Grid& grid = layout.grid;
  const Tensor given = model.add_input(
      "heights", grid.count,
      fmt::format("m. The ground above the chassis centre, as the mean over cells {} m wide. The "
                  "middle of the first is {} m ahead, measured level. NaN is unknown.",
                  grid.dx, grid.x(0)));
  const Tensor speed = model.add_input("speed", 1, "m/s, as commanded. Negative in reverse.");
  const Tensor pitch = model.add_input("pitch", 1, "rad, nose-up positive.");
  const Tensor angles = model.add_input(
      "angles", 2, "rad, tip-up positive. The front and the rear flippers, as measured.");
  setpoints_ =
      model.add_input("setpoints", 2, "rad. What the front and rear servos were last told.");

  reversed_ = speed < 0;
  speed_ = abs(speed);
  pitch_ = select(reversed_, -pitch, pitch);
  angles_ = turned(angles);
  const Tensor ahead = turned(given, grid.count);
  known_ = select(abs(ahead) < max_terrain_height, 1, 0);
  heights_ = filled(ahead, grid, -robot.ride_height());
  observation_ = layout.kind == Layout::Kind::paper ? observe_paper() : observe_smooth(model);
}

Tensor ObserverGraph::turned(const Tensor& tensor, int count) const {
  return select(reversed_, mirrored(tensor, count), tensor);
}

Tensor ObserverGraph::observe_paper() const {
  constexpr float bound = 8;
  return side_by_side({clamp(heights_ / layout_.height_scale, -bound, bound),
                       side_by_side({angles_, pitch_}) / layout_.angle_limit});
}

Tensor ObserverGraph::observe_smooth(Model& model) const {
  const Tensor pitch_rate = model.add_input(
      "pitch_rate", 1, "rad/s. The change of pitch since the last decision, over the period.");
  const Tensor efforts = turned(model.add_input(
      "last_efforts", 2, "The output `efforts` of the last decision, and 0 at the first."));
  const Tensor noise =
      model.add_input("terrain_noise", 1,
                      "m. The deviation of a height from one decision to the next; 0 if clean.");
  const Tensor slip = model.add_input(
      "slip", 1, "The share of the commanded motion that the robot lately failed to make, or 0.");

  const Grid& grid = layout_.grid;
  const float per_height = 1 / layout_.height_scale;
  std::vector<float> middles(grid.count);
  for (int cell = 0; cell < grid.count; ++cell) middles[cell] = grid.x(cell);
  const Vec2<Tensor> ground = {constant({grid.count}, middles), heights_};
  const Pair<Tensor> angles = {columns(angles_, front), columns(angles_, rear)};
  const Outline<Tensor> outline = outline_of(robot_, pitch_, angles);
  const Tensor over_track =
      compress((cross(outline.forward, ground) + robot_.ride_height()) * per_height);

  std::vector<Tensor> parts = {columns(over_track, skipped_cells, single_cells),
                               pooled(over_track, skipped_cells + single_cells, grid.count, 2),
                               1 - pooled(known_, skipped_cells, grid.count, cells_per_share),
                               2.5F * pitch_,
                               compress(3 * select(reversed_, -pitch_rate, pitch_rate)),
                               4 * speed_ / robot_.tracks.max_speed - 2,
                               select(reversed_, 1, 0),
                               compress(3 * noise * per_height),
                               2 * slip};
  const Tensor errors = compress(8 * (turned(setpoints_) - angles_));
  for (const End end : ends) {
    const auto gap_of = [&](int own_end) {
      return clearance(ground, robot_.flippers[own_end], outline.hinge[end],
                       outline.direction[end]);
    };
    const Tensor gap = select(reversed_, gap_of(1 - end), gap_of(end));
    parts.insert(parts.end(), {2 * angles[end], columns(errors, end), columns(efforts, end),
                               compress(2 * per_height * gap)});
  }
  return side_by_side(parts);
}

void ObserverGraph::add_goals(const Tensor& outputs, Model& model) const {
  const auto add = [&](const Tensor& turns) {
    model.outputs.push_back({"goals", 2,
                             "rad. The front and the rear angle to reach by the next decision.",
                             clamp(setpoints_ + turns, -layout_.angle_limit, layout_.angle_limit)});
  };
  if (layout_.kind == Layout::Kind::paper) {
    std::vector<float> turns;
    for (int action = 0; action < paper_actions; ++action) {
      for (const int steps : {action / 3 - 1, action % 3 - 1})
        turns.push_back(steps * paper_increment);
    }
    const Tensor best =
        operation("ArgMax", {columns(outputs, 1, paper_actions)}, {{"axis", 1}, {"keepdims", 0}});
    return add(turned(operation("Gather", {constant({paper_actions, 2}, turns), best})));
  }
  const Tensor wanted = clamp(turned(outputs), -1, 1);
  const Tensor efforts = (wanted - clamp(wanted, -dead_band, dead_band)) / (1 - dead_band);
  const Tensor rates =
      constant({2}, {robot_.flippers[front].max_rate, robot_.flippers[rear].max_rate});
  add(efforts * rates * layout_.period);
  model.outputs.push_back(
      {"efforts", 2, "The front and the rear rate, as shares of the top rate.", efforts});
}

}  // namespace grouser
