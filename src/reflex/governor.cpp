#include "reflex/governor.hpp"

#include <cassert>

namespace grouser {
namespace {

constexpr float early = 2e-3;          // s; a decision this little early is on time.
constexpr float pitch_rate_range = 8;  // rad/s
constexpr float max_current = 8;       // Times that of pulling the robot's weight.
constexpr float struggle_time = 4;     // s
constexpr float least_hold = 0.3;  // s; anything shorter is a hesitation, and no danger to leave.
constexpr float forgetting_turn = 15 * degree;  // After it, the ground behind is new.
// In top speeds.
constexpr float halt_speed = 0.04;    // Anything slower is a halt, so that a hold does not hum.
constexpr float escape_rate = 0.5;    // A second.
constexpr float retreat_braking = 3;  // A second.

/// A tall robot bears a fiftieth of the top speed a decision, and a fall calls for all of it.
float change_of(float action) {
  return 0.03F * std::sinh(2.2F * (clamp(action, -3, 3) - Governor::steady_action));
}

}  // namespace

Governor::Governor(const Robot& robot)
    : top_speed_(robot.tracks.max_speed),
      reach_(robot.reach()),
      weight_current_(motor_current(robot.tracks, robot.mass() * gravity)),
      envelope_(robot) {}

void Governor::remember(const Senses& senses) noexcept {
  felt_.update(senses);
  // The root keeps a light touch visible beside a stall, and softens an error of scale.
  const Trace now = {felt_.value().x, felt_.value().z - 1, senses.last_speed / top_speed_,
                     sqrt(clamp(senses.current.value_or(0) / weight_current_, 0, max_current))};
  const auto follow = [&](Trace& trace, float gain) {
    for (int i = 0; i < channel_count; ++i) trace[i] += (warm_ ? gain : 1) * (now[i] - trace[i]);
  };
  for (std::size_t i = 0; i < recent_.size(); ++i)
    follow(recent_[i], blend(senses.elapsed, time_constants[i]));
  const float distance = abs(senses.last_speed) * senses.elapsed / reach_;
  for (std::size_t i = 0; i < passed_.size(); ++i) follow(passed_[i], blend(distance, lengths[i]));
  tick_ += (senses.elapsed - tick_) / 4;
  warm_ = true;
}

void Governor::turn_round() noexcept {
  direction_ = std::copysign(1.F, latest_.request);
  escape_ = since_hold_ < 1 ? clamp(travelled_, retreat, 1) : 0;
  ceiling_ = max(direction_ * latest_.last_speed / top_speed_, 0.F);
  driven_ = travelled_ = held_for_ = escape_time_ = struggle_ = 0;
  since_hold_ = since_decision_ = INFINITY;
}

bool Governor::sense(const Senses& senses) noexcept {
  remember(senses);
  const bool was_asked = latest_.request != 0;
  envelope_.update(senses.angles, senses.last_speed, senses.elapsed);
  asked_ = senses.request;
  latest_ = senses;
  latest_.request = envelope_.stoppable(asked_);
  const float last = direction_ * senses.last_speed;
  const float advance = last * senses.elapsed / reach_;
  const float forgotten = retreat * abs(senses.last_turn) * senses.elapsed / forgetting_turn;
  driven_ = min(driven_ + advance - clamp(driven_, 0, forgotten), retreat);
  travelled_ += advance;
  escape_ -= max(advance, 0.F);
  escape_time_ = was_asked ? escape_time_ + senses.elapsed : 0;
  const bool held = was_asked && direction_ * given_ <= 0;
  held_for_ = held ? held_for_ + senses.elapsed : 0;
  since_hold_ = held_for_ >= least_hold && escape_ <= 0 ? 0 : since_hold_ + max(advance, 0.F);
  struggle_ += blend(senses.elapsed, struggle_time) * ((held ? 1 : 0) - struggle_);
  since_decision_ += senses.elapsed;
  // The override, the look-ahead or the roll guard may have had the last word.
  if (senses.last_speed != given_ || !was_asked) ceiling_ = last / top_speed_;
  if (senses.request == 0) return false;
  if (senses.request * direction_ <= 0) turn_round();
  return !was_asked || since_decision_ + early >= period;
}

Governor::Inputs Governor::inputs() const noexcept {
  // Each is scaled to vary by about one.
  Inputs inputs = {};
  std::size_t count = 0;
  const auto add = [&](auto... values) { ((inputs[count++] = values), ...); };
  const float asked = abs(latest_.request) / top_speed_;
  const float allowed = min(ceiling_, asked);
  add(direction_ - 1, 3 * asked - 2, 2 * allowed - 1, 2 * (asked - allowed),
      2 * driven_ / retreat - 1, 4 * struggle_);
  // One of the two joints at most is there, and the other reads zero.
  const float arm = wrap_angle(latest_.angles[front] + latest_.angles[rear]);
  add(2 * arm - 2, 2 * heading(2 * arm).x);

  const Attitude& attitude = latest_.attitude;
  const bool has_rate = attitude.has_gyro || felt_.implied();
  add(2 * attitude.pitch,
      has_rate ? clamp(attitude.pitch_rate, -pitch_rate_range, pitch_rate_range) : 0.F,
      attitude.has_gyro ? 1.F : 0.F, felt_.implied() ? 1.F : 0.F, latest_.current ? 0.F : 1.F,
      15 * max(tick_ - period / 2, 0.F));

  // Neighbouring low-passes are nearly equal, so the news is in their differences.
  constexpr Trace level_gain = {3, 3, 2, 3};
  constexpr Trace change_gain = {4, 4, 8, 8};
  for (int channel = 0; channel < channel_count; ++channel) {
    const float middle = recent_[3][channel];
    add(level_gain[channel] * middle - (channel >= speed ? 1 : 0));
    for (std::size_t i = 0; i + 1 < recent_.size(); ++i)
      add(change_gain[channel] * (recent_[i][channel] - recent_[i + 1][channel]));
    for (const Trace& trace : passed_) add(level_gain[channel] * (trace[channel] - middle));
  }
  assert(count == inputs.size());
  return inputs;
}

void Governor::decide(float action) noexcept {
  const float asked = abs(latest_.request) / top_speed_;
  ceiling_ = max(min(ceiling_, asked) + change_of(action), -asked);
  // What is left over counts towards the next, so that the rate holds at any tick rate.
  since_decision_ =
      since_decision_ < 2 * period ? clamp(since_decision_ - period, 0, period / 2) : 0;
}

float Governor::allowed_speed() noexcept {
  const float request = latest_.request;
  if (request == 0) return 0;
  if (escape_ > 0) ceiling_ = max(ceiling_, min(halt_speed + escape_rate * escape_time_, creep));
  // Backing off ends gently within the trail, even if the next tick is as far off as the last.
  const float room = max(driven_, 0.F) * reach_ / top_speed_;  // s at top speed
  ceiling_ = max(ceiling_,
                 -min(sqrt(2 * retreat_braking * room), room / max(latest_.elapsed, period / 2)));

  const float allowed = ceiling_ * top_speed_;
  if (allowed >= abs(request)) return request;
  return abs(ceiling_) < halt_speed ? 0 : direction_ * max(allowed, -abs(request));
}

Guard Governor::verdict() noexcept {
  const float wanted = allowed_speed();
  given_ = envelope_.confine(wanted, asked_);
  // It must not run ahead of the envelope, nor be pulled back to where it halts and starts over.
  const float most = max(abs(given_) / top_speed_, halt_speed);
  if (given_ != wanted) ceiling_ = clamp(ceiling_, -most, most);
  if (given_ == asked_) return {given_};
  if (given_ == 0) return {0, Reason::halting};
  return {given_, given_ * asked_ < 0 ? Reason::reversing : Reason::easing};
}

Guard GovernorReflex::guard(const Senses& senses) noexcept {
  if (governor_.sense(senses)) {
    float action = 0;
    model_->network.evaluate(governor_.inputs(), {&action, 1});
    governor_.decide(action);
  }
  return governor_.verdict();
}

}  // namespace grouser
