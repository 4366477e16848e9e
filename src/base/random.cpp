#include "base/random.hpp"

#include <array>

#include "base/vec2.hpp"

// Needs the vector types, so it follows highway.h.
#include <hwy/contrib/math/math-inl.h>

namespace grouser {

// Both functions are the Box-Muller transform.

float Random::normal() {
  const float radius = sqrt(-2 * std::log(1 - uniform()));
  return radius * heading(uniform(-pi, pi)).x;
}

void Random::add_normal(std::span<float> values, float sigma) {
  for (std::size_t done = 0; done < values.size();) {
    std::array<float, register_width> levels;
    std::array<float, register_width> turns;
    for (int i = 0; i < register_width; ++i) {
      const std::uint64_t word = mix(state_ + stride * (i + 1));
      levels[i] = static_cast<float>(static_cast<std::int32_t>(word >> 40) + 1) * 0x1p-24F;
      turns[i] = static_cast<float>(static_cast<std::int32_t>(word & 0xffffff)) * 0x1p-24F;
    }
    state_ += stride * register_width;

    Register logarithm = Register::load(levels.data());
    logarithm.parts[0] = hn::Log(FloatTag{}, logarithm.parts[0]);
    const Vec2<Register> noise = heading(Register::load(turns.data()) * (2 * pi)) *
                                 (sigma * sqrt(max(-2.F * logarithm, 0.F)));
    std::array<float, 2 * register_width> drawn;
    noise.x.store(drawn.data());
    noise.z.store(drawn.data() + register_width);

    const std::size_t count = std::min(drawn.size(), values.size() - done);
    for (std::size_t i = 0; i < count; ++i) values[done + i] += drawn[i];
    done += count;
  }
}

}  // namespace grouser
