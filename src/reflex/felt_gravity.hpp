#pragma once

#include "reflex/reflex.hpp"

namespace grouser {

/// The accelerometer's latest sample in the side view, in g. Without one, it is what the pitch
/// implies. Real-time safe.
class FeltGravity {
 public:
  void update(const Senses& senses) noexcept {
    age_ += senses.elapsed;
    if (senses.accel) {
      value_ = {clamp((*senses.accel)[0] / gravity, -range, range),
                clamp((*senses.accel)[2] / gravity, -range, range)};
      age_ = 0;
    } else if (implied()) {
      value_ = heading(pi / 2 - senses.attitude.pitch);
    }
  }

  [[nodiscard]] Point value() const { return value_; }
  [[nodiscard]] bool implied() const { return age_ > lifetime; }

 private:
  static constexpr float lifetime = 0.3;  // s
  static constexpr float range = 3;

  Point value_ = {0, 0};
  float age_ = INFINITY;
};

}  // namespace grouser
