#include "io/log_radians.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/vec2.hpp"

namespace grouser {
namespace {

constexpr float max_start_angle = 60 * degree;
/// Steeper than stairs.
constexpr float steep_angle = 50 * degree;

/// Finds motion that no tracked robot makes, as small angles in degrees give when read as radians.
class RadianPlausibility {
 public:
  /// A robot beyond `overturn_angle` has fallen.
  explicit RadianPlausibility(float overturn_angle) : overturn_angle_(overturn_angle) {}

  /// What is implausible about the next sample, or null.
  const char* add_sample(Seconds time, float angle, bool is_driving) {
    const bool starts_run = time - previous_time_ > run_gap;
    if (starts_run) *this = RadianPlausibility(overturn_angle_);
    angle_ += wrap_angle(angle - angle_);
    previous_time_ = time;
    if (std::abs(angle_) > steep_angle) steep_times_[angle_ > 0 ? 1 : 0] = time;
    if (std::abs(steep_times_[0] - steep_times_[1]) < 10)
      return "swings from beyond 50 degrees one way to beyond 50 degrees the other way";
    if (std::abs(angle_) > 1.25F * pi) return "turns by more than 225 degrees";
    if (std::abs(angle_) > overturn_angle_) {
      overturn_time_ = std::min(overturn_time_, time);
      has_stopped_ = has_stopped_ || !is_driving;
      return nullptr;
    }
    // A shorter excursion is an impact.
    const bool has_recovered = time - std::exchange(overturn_time_, INFINITY) > 0.3;
    return !std::exchange(has_stopped_, false) && has_recovered
               ? "overturns and rights itself without stopping"
               : nullptr;
  }

 private:
  float overturn_angle_;
  Seconds previous_time_ = -INFINITY;
  float angle_ = 0;  ///< Unwrapped.
  std::array<Seconds, 2> steep_times_ = {NAN, NAN};
  Seconds overturn_time_ = INFINITY;
  bool has_stopped_ = false;
};

}  // namespace

void check_assumed_radians(const Log& log, const LogTable& table, int column,
                           std::vector<std::string>& notes) {
  if (!table.has_column(column) || table.is_unit_stated[column]) return;
  RadianPlausibility plausibility((column == LogColumn::pitch ? 90 : 60) * degree);
  std::optional<float> peak_angle;
  bool is_driving = true;
  for (std::size_t i = 0; i < log.size(); ++i) {
    if (log[i].speed) is_driving = log[i].speed != 0.F;
    const std::optional<float>& angle =
        column == LogColumn::pitch ? log[i].imu.pitch : log[i].imu.roll;
    if (!angle) continue;
    const float magnitude = abs(wrap_angle(*angle));
    const char* motion = !peak_angle && magnitude > max_start_angle
                             ? "starts at a tilt beyond 60 degrees"
                             : plausibility.add_sample(log[i].t, *angle, is_driving);
    if (motion != nullptr) {
      throw InputError(
          "{}:{}: if {} is in radians, the robot {}, so it looks like degrees. Set units.angle to "
          "deg or rad in the mapping",
          table.source, table.lines[i], LogColumn::names[column], motion);
    }
    peak_angle = std::max(peak_angle.value_or(0), magnitude);
  }
  if (peak_angle > 5 * degree) {
    notes.push_back(fmt::format(
        "{} was read as radians, and peaks at {:.0f} degrees; no accelerometer confirms it. If it "
        "is in degrees, set units.angle = \"deg\" in the mapping",
        LogColumn::names[column], *peak_angle / degree));
  }
}

}  // namespace grouser
