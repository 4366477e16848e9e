#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/random.hpp"
#include "nn/batch.hpp"

namespace grouser {

/// One decision in the problem of Pan et al. A state is 15 terrain heights and then 3 angles.
struct Transition {
  static constexpr int state_size = 18;
  static constexpr int action_count = 9;

  std::array<float, state_size> state;
  std::array<float, state_size> next_state;
  int action;
  float reward;
  bool terminal;  ///< Nothing follows `next_state`.
};

/// Transitions side by side.
class TransitionBatch {
 public:
  explicit TransitionBatch(int size);

  Batch states;
  Batch next_states;
  Batch actions;  ///< One-hot.
  std::vector<float> rewards;
  std::vector<float> continues;  ///< 0 for a terminal transition, otherwise 1.

 private:
  friend class Replay;
  std::vector<const float*> records_;
  Batch words_;
};

/// The latest transitions, at 80 bytes each. Memory is touched only as it fills. States are
/// rounded to multiples of 1/4096 and saturate at ±8, with NaN read as -8; the rest is exact.
class Replay {
 public:
  /// Throws InputError unless `capacity` is from 1 to 2^32 - 1 and the memory can be reserved.
  explicit Replay(std::size_t capacity);

  /// Once full, replaces the oldest transition.
  void add(const Transition& transition);
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Draws uniformly, with replacement. The replay must not be empty.
  void sample(Random& random, TransitionBatch& batch) const;

 private:
  struct Release {
    void operator()(float* memory) const { std::free(memory); }
  };

  std::size_t capacity_;
  std::size_t size_ = 0;
  std::size_t next_ = 0;
  std::unique_ptr<float, Release> records_;
};

}  // namespace grouser
