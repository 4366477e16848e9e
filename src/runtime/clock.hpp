#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/messages.hpp"

namespace grouser {

/// Turns the sender's clock, which may jump, repeat or stand still, into steps of time.
class Clock {
 public:
  /// No tick moves anything further than it would move in this long.
  static constexpr float max_step = 0.1;
  /// A clock that stands still times nothing out. It may do so for this long, going by the pace of
  /// the ticks before, and for this many ticks at most.
  static constexpr float max_standstill = 0.3;
  static constexpr int max_repeats = 25;
  /// Ticks further apart are a jump. A clock that keeps jumping does not count seconds.
  static constexpr float max_period = 0.5;
  static constexpr int max_jump_count = 3;

  /// Returns how much older every sample has become: very much, if there is no telling.
  float advance(Seconds now) noexcept {
    constexpr float unknown = 1e6;
    const Seconds change = now - latest_;
    const bool jitter = change <= 0 && change > -max_step;
    const Seconds period = change / (repeats_ + 1);
    const bool jumped = period > max_period;
    if (change > 0 && std::isfinite(change)) {
      jump_count_ = std::clamp(jump_count_ + (jumped ? 1 : -1), 0, 2 * max_jump_count);
      pace_ = static_cast<float>(std::min<Seconds>(period, max_step));
      repeats_ = 0;
    } else if (!std::isnan(latest_)) {
      repeats_ = std::min(repeats_ + 1, max_repeats);
    }
    readable_ = std::isfinite(now);
    step_ = 0;
    if (jitter || !readable_) return 0;
    latest_ = now;
    if (!(change > 0)) return unknown;
    if (!jumped) step_ = static_cast<float>(std::min<Seconds>(change, max_step));
    return static_cast<float>(std::min<Seconds>(change, unknown));
  }

  /// For how long things may move at this tick.
  [[nodiscard]] float step() const { return step_; }
  [[nodiscard]] bool broken() const { return !get_error().empty(); }
  [[nodiscard]] std::string_view get_error() const {
    if (!readable_) return "t is not finite";
    if (jump_count_ >= max_jump_count)
      return "t advances by over 0.5 at each tick; expected seconds, and 10 ticks a second or more";
    const bool stopped = repeats_ >= max_repeats || repeats_ * pace_ > max_standstill + 1e-4F;
    return stopped ? "t does not advance" : "";
  }

 private:
  Seconds latest_ = NAN;
  float step_ = 0;
  float pace_ = max_step;  ///< s from one tick to the next.
  int repeats_ = 0;
  int jump_count_ = 0;  ///< Less one for each tick that was no jump.
  bool readable_ = true;
};

/// Whether something has happened within the last so many seconds.
class Timer {
 public:
  void restart() { age_ = 0; }
  void expire() { age_ = INFINITY; }
  void advance(float elapsed) { age_ += elapsed; }
  /// The slack keeps a sum of rounded steps from missing a deadline that it meets.
  [[nodiscard]] bool within(float seconds) const { return age_ <= seconds + 1e-4F; }
  [[nodiscard]] float age() const { return age_; }

 private:
  float age_ = INFINITY;
};

}  // namespace grouser
