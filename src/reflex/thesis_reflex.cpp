#include "reflex/thesis_reflex.hpp"

namespace grouser {

void Responder::enter(Phase phase) noexcept {
  phase_ = phase;
  age_ = falling_for_ = 0;
}

Guard Responder::respond(bool falling, float request, float elapsed) noexcept {
  constexpr float early = 1e-4;  // s; a sum of rounded steps must not miss its deadline.
  age_ += elapsed;
  if (request < 0) enter(Phase::watching);
  if (phase_ == Phase::active) {
    if (age_ + early >= clamp(2 * falling_for_, shortest, longest))
      enter(response_ == Response::reverse ? Phase::ramping : Phase::pausing);
  } else if (phase_ == Phase::ramping) {
    if (age_ + early >= ramp_time) enter(Phase::pausing);
  } else if (phase_ == Phase::pausing && age_ + early >= pause) {
    enter(Phase::watching);
  }
  if (phase_ == Phase::watching && falling && request > 0) {
    enter(Phase::active);
    speed_ = response_ == Response::reverse ? -request : 0;
  }
  if (phase_ != Phase::active && phase_ != Phase::ramping) return {request};

  if (falling) falling_for_ += elapsed;
  const float speed = phase_ == Phase::active ? speed_ : speed_ * (1 - age_ / ramp_time);
  if (speed == request) return {request};
  return {speed, response_ == Response::reverse ? Reason::reversing : Reason::halting};
}

}  // namespace grouser
