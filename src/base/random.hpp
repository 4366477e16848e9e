#pragma once

#include <cstdint>
#include <span>

namespace grouser {

/// A small seeded generator (SplitMix64). Unlike the distributions of <random>, its draws are the
/// same with every standard library, and a generator costs eight bytes, so each robot has its own.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(mix(seed)) {}

  /// An independent generator for `key`. It does not advance this one.
  [[nodiscard]] Random fork(std::uint64_t key) const { return Random(state_ ^ mix(key + stride)); }

  std::uint64_t next() { return mix(state_ += stride); }

  /// In [0, 1).
  float uniform() { return static_cast<float>(next() >> 40) * 0x1p-24F; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  /// In [0, count).
  std::uint32_t below(std::uint32_t count) { return ((next() >> 32) * count) >> 32; }
  /// In [low, high].
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool chance(float probability) { return uniform() < probability; }

  /// A standard normal value.
  float normal();
  /// Adds independent normal noise of deviation `sigma` to every value, a register at a time.
  void add_normal(std::span<float> values, float sigma);

 private:
  static constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t word) {
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
  }

  std::uint64_t state_;
};

}  // namespace grouser
