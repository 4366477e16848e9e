#include "perception/footprint.hpp"

namespace grouser {
namespace {

constexpr float max_tilt = 5 * degree;   // A robot that is tilted more may lie across stair noses.
constexpr float flipper_play = 0.015;    // m; a tip that seems this little too low bears nothing.
constexpr int max_blind_cell_count = 8;  // Between the end of the chassis and the floor in view.

}  // namespace

Footprint::Footprint(const Robot& robot, const Window& window)
    : window_(window),
      chassis_{robot.chassis.length / 2, robot.hull.track_width / 2, robot.chassis.radius},
      ride_height_(robot.ride_height()),
      flippers_(robot.flippers) {}

template <class Visitor>
void Footprint::for_each_cell(const Transform& window_from_body, Visitor visit) const noexcept {
  const PointTransform<float> body_from_window(window_from_body.inverse());
  const int extent =
      std::min(static_cast<int>(length(chassis_) / window_.cell_size) + 1, int{Window::extent});
  for (int y = -extent; y <= extent; ++y) {
    for (int x = -extent; x <= extent; ++x) {
      const int cell = Window::index(x, y);
      const Vec3<float> over =
          body_from_window * window_.point(cell, window_from_body.translation.z);
      if (abs(over.x) < chassis_.x && abs(over.y) < chassis_.y) {
        visit(cell, over.x > 0 ? front : rear, body_from_window);
      }
    }
  }
}

void Footprint::clear(const Transform& window_from_body, HeightMap& map) const noexcept {
  for_each_cell(window_from_body, [&](int cell, End, const auto& body_from_window) {
    if ((body_from_window * window_.point(cell, map[cell].height)).z > chassis_.z) map[cell] = {};
  });
}

void Footprint::seed(const BodyState& body, const Transform& window_from_body, const Profile& seen,
                     HeightMap& map) const noexcept {
  if (!rests_on_tracks(body)) return;
  const Pair<bool> carried = {floor_goes_on(seen, front, body.pitch),
                              floor_goes_on(seen, rear, body.pitch)};
  const float level = window_from_body.translation.z - ride_height_;
  for_each_cell(window_from_body, [&](int cell, End end, const auto& body_from_window) {
    if (!carried[end] || !std::isnan(map[cell].height)) return;
    const float excess = (body_from_window * window_.point(cell, level)).z + ride_height_;
    // With no first height, since it is no measurement to judge drift by.
    map[cell] = {.height = level - excess, .probe_height = level - excess};
  });
}

bool Footprint::rests_on_tracks(const BodyState& body) const noexcept {
  for (std::size_t i = 0; i < body.flippers.size(); ++i) {
    const Flipper& flipper = flippers_[i / 2];
    const float sole =
        flipper.length * std::sin(body.flippers[i].value_or(NAN)) - flipper.tip_radius;
    if (flipper.present() && !(sole > -ride_height_ - flipper_play)) return false;
  }
  return abs(body.pitch) < max_tilt && abs(body.roll) < max_tilt;
}

/// Whether ground is seen towards that end, and the nearest is level with the tracks. If not, that
/// half of the chassis may hang over an edge, even if a wall stands beyond it. The same holds if
/// the nearest is far from the chassis, since a hole may fill the blind zone and reach under the
/// tracks.
bool Footprint::floor_goes_on(const Profile& seen, End end, float pitch) const noexcept {
  const int count = static_cast<int>(seen.z.size());
  for (int i = count / 2; i >= 0 && i < count; i += end == front ? 1 : -1) {
    if (std::isnan(seen.z[i])) continue;
    const float distance = seen.x0 + i * seen.dx;
    const float track_height = distance * std::tan(pitch) - ride_height_;
    return abs(distance) < chassis_.x + max_blind_cell_count * window_.cell_size &&
           abs(seen.z[i] - track_height) < window_.same_surface;
  }
  return false;
}

}  // namespace grouser
