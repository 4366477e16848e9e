#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <vector>

namespace grouser {

/// The Adam optimiser, with the usual epsilon of 1e-8.
class Adam {
 public:
  /// Of the moments, at each step.
  struct Decays {
    double first;
    double second;
  };
  static constexpr Decays usual_decays = {0.9, 0.999};

  /// A gradient longer than `max_gradient_norm` is scaled down to that length.
  explicit Adam(std::size_t parameter_count,
                float max_gradient_norm = std::numeric_limits<float>::infinity(),
                Decays decays = usual_decays);

  /// `gradient` holds the gradients of all arrays in `parameters`, end to end.
  void step(std::initializer_list<std::span<float>> parameters, std::span<const float> gradient,
            float learning_rate);

  [[nodiscard]] std::int64_t steps() const;

  /// All that changes, for checkpoints: the first moments, the second moments, and the number of
  /// steps as two digits of base 2^24, low first, which floats hold exactly.
  auto state(this auto& self) { return std::span(self.state_); }

 private:
  std::size_t count_;
  float max_gradient_norm_;
  Decays decays_;
  std::vector<float> state_;
};

}  // namespace grouser
