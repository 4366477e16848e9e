#include "nn/adam.hpp"

#include <cassert>
#include <cmath>
#include <cstring>

#include "base/lanes.hpp"

namespace grouser {
namespace {

constexpr float epsilon = 1e-8F;
constexpr std::int64_t digit_base = 1 << 24;
/// Far too small to matter beside `epsilon`, yet a thousandth of its square is a normal float.
constexpr float negligible = 1e-16F;

template <class Lane>
GROUSER_INLINE Lane read(const float* from) {
  Lane value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <class Lane>
GROUSER_INLINE void write(const Lane& value, float* to) {
  std::memcpy(to, &value, sizeof value);
}

/// The moments of an idle parameter decay for ever, and would become slow denormals.
template <class Lane>
GROUSER_INLINE Lane flushed(const Lane& value, float floor) {
  return select(abs(value) < floor, Lane(0.F), value);
}

struct Rule {
  Adam::Decays decays;
  float gradient_scale;
  float step_size;          ///< The learning rate over the bias of the first moment.
  float second_correction;  ///< One over the bias of the second moment.

  template <class Lane>
  GROUSER_INLINE void apply(const float* gradient, float* first, float* second,
                            float* parameter) const {
    const Lane slope = flushed(read<Lane>(gradient) * gradient_scale, negligible);
    const Lane mean = read<Lane>(first) * static_cast<float>(decays.first) +
                      slope * static_cast<float>(1 - decays.first);
    const Lane power = read<Lane>(second) * static_cast<float>(decays.second) +
                       slope * slope * static_cast<float>(1 - decays.second);
    write(flushed(mean, negligible), first);
    write(flushed(power, negligible * negligible), second);
    write(read<Lane>(parameter) - step_size * mean / (sqrt(power * second_correction) + epsilon),
          parameter);
  }
};

float norm_of(std::span<const float> values) {
  Lanes squares = 0.F;
  std::size_t i = 0;
  for (; i + Lanes::width <= values.size(); i += Lanes::width) {
    const Lanes value = Lanes::load(&values[i]);
    squares += value * value;
  }
  float total = sum(squares);
  for (; i < values.size(); ++i) total += values[i] * values[i];
  return sqrt(total);
}

}  // namespace

Adam::Adam(std::size_t parameter_count, float max_gradient_norm, Decays decays)
    : count_(parameter_count),
      max_gradient_norm_(max_gradient_norm),
      decays_(decays),
      state_(2 * count_ + 2) {}

std::int64_t Adam::steps() const {
  return std::llround(state_[2 * count_] + double{digit_base} * state_[2 * count_ + 1]);
}

void Adam::step(std::initializer_list<std::span<float>> parameters, std::span<const float> gradient,
                float learning_rate) {
  assert(gradient.size() == count_);
  const std::int64_t number = steps() + 1;
  const std::int64_t high_digit = number / digit_base;
  state_[2 * count_] = static_cast<float>(number % digit_base);
  state_[2 * count_ + 1] = static_cast<float>(high_digit);

  const float norm = std::isinf(max_gradient_norm_) ? 0 : norm_of(gradient);
  const Rule rule{decays_, norm > max_gradient_norm_ ? max_gradient_norm_ / norm : 1,
                  static_cast<float>(learning_rate / (1 - std::pow(decays_.first, number))),
                  static_cast<float>(1 / (1 - std::pow(decays_.second, number)))};
  std::size_t done = 0;
  for (const std::span<float> values : parameters) {
    assert(done + values.size() <= count_);
    const float* slopes = gradient.data() + done;
    float* first = state_.data() + done;
    float* second = first + count_;
    std::size_t i = 0;
    for (; i + register_width <= values.size(); i += register_width) {
      rule.apply<Register>(slopes + i, first + i, second + i, &values[i]);
    }
    for (; i < values.size(); ++i) rule.apply<float>(slopes + i, first + i, second + i, &values[i]);
    done += values.size();
  }
  assert(done == count_);
}

}  // namespace grouser
