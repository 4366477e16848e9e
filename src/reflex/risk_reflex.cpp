#include "reflex/risk_reflex.hpp"

#include <cassert>

namespace grouser {
namespace {

constexpr float shortest_period = 0.02;  // s; faster ticks are no news to the network.
constexpr float max_pitch_rate = 8;      // rad/s
constexpr float speed_step = 0.05;       // Of the top speed.
constexpr std::array shares = {0.8F, 0.6F, 0.45F, 0.3F, 0.15F, 0.F};

}  // namespace

void RiskObserver::update(const Senses& senses) noexcept {
  latest_ = senses;
  felt_.update(senses);
  for (std::size_t i = 0; i < traces_.size(); ++i) {
    const float gain = warm_ ? 1 - std::exp(-senses.elapsed / time_constants[i]) : 1;
    Trace& trace = traces_[i];
    trace.pitch += gain * (senses.attitude.pitch - trace.pitch);
    trace.speed += gain * (senses.last_speed / top_speed_ - trace.speed);
    trace.accel = trace.accel + (felt_.value() - trace.accel) * gain;
  }
  period_ += (senses.elapsed - period_) / 4;
  warm_ = true;
}

RiskObserver::Inputs RiskObserver::inputs(float speed) const noexcept {
  // Each is scaled to vary by about one.
  Inputs inputs = {};
  std::size_t count = 0;
  const auto add = [&](auto... values) { ((inputs[count++] = values), ...); };
  const Attitude& attitude = latest_.attitude;
  const float share = speed / top_speed_;
  const float last_share = latest_.last_speed / top_speed_;
  add(2 * share, 2 * (share - last_share), 2 * attitude.pitch,
      clamp(attitude.pitch_rate, -max_pitch_rate, max_pitch_rate) / 2);
  for (const Trace& trace : traces_) {
    add(3 * (attitude.pitch - trace.pitch), 2 * (last_share - trace.speed), 2 * trace.accel.x,
        2 * (trace.accel.z - 1));
  }
  for (const End end : ends) {
    const Point joint = heading(latest_.angles[end]);
    add(2 * joint.x - 1, 2 * joint.z, wrap_angle(latest_.angles[end]));
  }
  add(attitude.has_gyro ? 1.F : 0.F, felt_.implied() ? 1.F : 0.F,
      15 * max(period_ - shortest_period, 0.F), 2 * abs(attitude.pitch) - 1);
  assert(count == inputs.size());
  return inputs;
}

std::vector<Field> Caution::fields() {
  constexpr bool required = true;
  return {{"bold_risk", &bold_risk, "what it lets pass", 1e-6, 1, 1, required},
          {"wary_risk", &wary_risk, "what it lets pass after stepping in", 1e-6, 1, 1, required},
          {"wary_s", &wary_time, "how long it stays wary", 0.01, 100, 1, required},
          {"price", &price, "the risk that a halt must save", 0, 1, 1, required},
          {"recovery_per_s", &recovery, "in top speeds a second", 0.01, 100, 1, required}};
}

float RiskModel::risk(const RiskObserver::Inputs& inputs) const noexcept {
  float log_odds = 0;
  network.evaluate(inputs, {&log_odds, 1});
  return chance_of(log_odds);
}

float RiskReflex::choose(const Senses& senses, float most) const noexcept {
  const float request = senses.request;
  const Caution& caution = model_->caution;
  const float usual_risk =
      caution.bold_risk * std::pow(caution.wary_risk / caution.bold_risk, wariness_);

  float best = most;
  float least_cost = INFINITY;
  // Keeping a speed may be riskier than changing to one, or noise would jerk the robot about.
  const auto accepts = [&](float share, bool keeps) {
    const float risk = model_->risk(observer_.inputs(share * request));
    const float cost = risk + caution.price * (most - share);
    const bool tolerable = risk <= (keeps ? usual_risk : caution.wary_risk);
    if (tolerable || cost < least_cost) {
      least_cost = cost;
      best = share;
    }
    return tolerable;
  };
  const float kept = min(senses.last_speed / request, most);
  if (most > kept && accepts(most, false)) return best;
  // Where the whole request is too much, the speed rises only by small steps.
  const float step_up = max(kept, 0.F) + speed_step * model_->top_speed / abs(request);
  for (const float share : shares) {
    const float faster = min(share * most, step_up);
    if (faster > kept && accepts(faster, false)) return best;
  }
  if (kept >= 0 && accepts(kept, true)) return best;
  for (const float share : shares) {
    if (share * most < kept && accepts(share * most, false)) return best;
  }
  return best;
}

Guard RiskReflex::guard(const Senses& senses) noexcept {
  observer_.update(senses);
  const Caution& caution = model_->caution;
  ceiling_ += caution.recovery * model_->top_speed * senses.elapsed;
  wariness_ = max(wariness_ - senses.elapsed / caution.wary_time, 0.F);
  const float asked = abs(senses.request);
  if (asked == 0) return {senses.request};
  if (senses.request * direction_ <= 0) {
    direction_ = std::copysign(1.F, senses.request);
    ceiling_ = INFINITY;
    wariness_ = 0;
  }

  const float most = min(ceiling_ / asked, 1.F);
  const float share = choose(senses, most);
  if (share < most) {
    ceiling_ = share * asked;
    wariness_ = 1;
  }
  const float speed = share * senses.request;
  if (speed == senses.request) return {speed};
  return {speed, share > 0 ? Reason::easing : Reason::halting};
}

}  // namespace grouser
