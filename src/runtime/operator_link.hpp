#pragma once

#include "runtime/clock.hpp"

namespace grouser {

/// What the operator wants now, from messages that each expire.
class OperatorLink {
 public:
  static constexpr float lifetime = 0.5;  // s

  void update(const Inputs& inputs, float elapsed) noexcept {
    for (Timer* timer : {&speed_timer_, &turn_timer_, &manual_timer_, &override_timer_})
      timer->advance(elapsed);
    take(inputs.speed, speed_, speed_timer_);
    take(inputs.turn, turn_, turn_timer_);
    if (inputs.manual_flippers) manual_timer_.restart();
    if (inputs.stop) stopped_ = *inputs.stop;
    if (inputs.override_reflex)
      *inputs.override_reflex ? override_timer_.restart() : override_timer_.expire();
  }

  /// Why the operator cannot be obeyed at all, if so.
  [[nodiscard]] Reason fault() const {
    if (stopped_) return Reason::stop_requested;
    if (!std::isfinite(speed()) || !std::isfinite(turn())) return Reason::bad_request;
    const bool present = speed_timer_.within(lifetime) || turn_timer_.within(lifetime) ||
                         manual_timer_.within(lifetime);
    return present ? Reason::none : Reason::no_operator;
  }
  [[nodiscard]] float speed() const { return speed_timer_.within(lifetime) ? speed_ : 0; }
  [[nodiscard]] float turn() const { return turn_timer_.within(lifetime) ? turn_ : 0; }
  /// The speed has lapsed, and was not brought to zero by the operator.
  [[nodiscard]] bool speed_lapsed() const { return !speed_timer_.within(lifetime); }
  [[nodiscard]] bool overrides() const { return override_timer_.within(lifetime); }

 private:
  static void take(const std::optional<float>& sample, float& value, Timer& timer) {
    if (!sample) return;
    value = *sample;
    timer.restart();
  }

  float speed_ = 0;
  float turn_ = 0;
  bool stopped_ = false;
  Timer speed_timer_;
  Timer turn_timer_;
  Timer manual_timer_;
  Timer override_timer_;
};

}  // namespace grouser
