#pragma once

#include <functional>

#include "control/terrain_view.hpp"
#include "runtime/clock.hpp"

namespace grouser {

/// The latest profile, on a grid, and whether it can be trusted.
class TerrainMonitor {
 public:
  static constexpr float timeout = 1;  // s

  /// `advance` is the distance commanded since the last tick, and `moved` whether any speed or turn
  /// was. Returns true if `profile` is a new sample, which `get_heights` then holds.
  bool update(const std::optional<Profile>& profile, const Grid& grid, float elapsed, float advance,
              bool moved) noexcept {
    timer_.advance(elapsed);
    error_timer_.advance(elapsed);
    advance_ += advance;
    moved_ = moved_ || moved;
    if (!profile) return false;
    error_ = check_profile(*profile);
    if (!error_.empty()) {
      error_timer_.restart();
      return false;
    }

    // A sender that has lost its sensor may go on sending the last profile that it made.
    const std::size_t hash = compute_hash(*profile);
    is_repeat_ = hash == hash_ && (moved_ || is_repeat_);
    if (is_repeat_ && !is_level(*profile)) return false;
    resample(*profile, grid, heights_);
    if (!has_known_height(grid, heights_)) {
      // From the start, a profile with no ground is what a lidar shows at the brink of a cliff.
      timer_.expire();
      return !has_seen_ground_;
    }
    timer_.restart();
    hash_ = hash;
    advance_ = 0;
    moved_ = false;
    has_seen_ground_ = true;
    return true;
  }

  [[nodiscard]] bool has_terrain() const { return timer_.within(timeout); }
  /// The last profile was the same as the one before, though the robot has moved since that came.
  [[nodiscard]] bool is_repeat() const { return is_repeat_; }
  [[nodiscard]] bool has_seen_ground() const { return has_seen_ground_; }
  /// What `check_profile` said of the last profile, until the timeout.
  [[nodiscard]] std::string_view get_error() const {
    return error_timer_.within(timeout) ? error_ : "";
  }
  [[nodiscard]] Reason get_fault() const {
    return get_error().empty() ? Reason::none : Reason::terrain_invalid;
  }
  [[nodiscard]] float get_age() const { return timer_.age(); }
  /// The distance commanded since the profile, m.
  [[nodiscard]] float get_advance() const { return advance_; }
  [[nodiscard]] const Heights& get_heights() const { return heights_; }

 private:
  static std::size_t compute_hash(const Profile& profile) {
    const std::string_view bytes(reinterpret_cast<const char*>(profile.z.data()),
                                 profile.z.size_bytes());
    return std::hash<std::string_view>()(bytes) ^ std::bit_cast<std::uint32_t>(profile.x0);
  }
  static bool is_level(const Profile& profile) {
    return std::ranges::all_of(profile.z, [&](float height) { return height == profile.z[0]; });
  }

  Heights heights_ = {};
  Timer timer_;
  Timer error_timer_;
  std::string_view error_;
  std::size_t hash_ = 0;
  float advance_ = 0;
  bool moved_ = false;
  bool is_repeat_ = false;
  bool has_seen_ground_ = false;
};

}  // namespace grouser
