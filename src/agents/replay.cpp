#include "agents/replay.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <limits>

#include "base/error.hpp"
#include "base/lanes.hpp"

namespace grouser {
namespace {

// A record is 32-bit words, so that a batch of them is transposed whole and then unpacked along the
// lanes. A state word has the feature in its low half and the next state's in its high half. The
// outcome word is the action plus one, negated if the transition is terminal.
constexpr int reward_word = Transition::state_size;
constexpr int outcome_word = reward_word + 1;
constexpr int record_words = outcome_word + 1;

constexpr float steps_per_unit = 4096;
constexpr std::size_t huge_page = 2 << 20;

std::uint32_t to_fixed_point(float value) {
  const float steps = rint(min(32767.F, max(-32768.F, value * steps_per_unit)));
  return static_cast<std::uint16_t>(static_cast<std::int32_t>(steps));
}

void unpack_states(const float* words, int size, float* states, float* next_states) {
  const hn::RebindToSigned<FloatTag> integers;
  const auto store_high_half = [](auto word, float* to) {
    const Native steps = hn::ConvertTo(FloatTag{}, hn::ShiftRight<16>(word));
    hn::Store(hn::Mul(steps, hn::Set(FloatTag{}, 1 / steps_per_unit)), FloatTag{}, to);
  };
  for (int sample = 0; sample < size; sample += register_width) {
    const auto word = hn::BitCast(integers, hn::Load(FloatTag{}, words + sample));
    store_high_half(hn::ShiftLeft<16>(word), states + sample);
    store_high_half(word, next_states + sample);
  }
}

void unpack(const Batch& words, TransitionBatch& batch) {
  const int size = words.size();
  for (int row = 0; row < Transition::state_size; ++row) {
    unpack_states(words.row(row), size, batch.states.row(row), batch.next_states.row(row));
  }
  std::copy_n(words.row(reward_word), size, batch.rewards.begin());
  for (int sample = 0; sample < size; sample += register_width) {
    const Register outcome = Register::load(words.row(outcome_word) + sample);
    select(outcome > 0.F, Register(1), Register(0)).store(&batch.continues[sample]);
    for (int action = 0; action < Transition::action_count; ++action) {
      select(abs(outcome) == action + 1.F, Register(1), Register(0))
          .store(batch.actions.row(action) + sample);
    }
  }
}

}  // namespace

TransitionBatch::TransitionBatch(int size)
    : states(Transition::state_size, size),
      next_states(Transition::state_size, size),
      actions(Transition::action_count, size),
      rewards(size),
      continues(size),
      records_(size),
      words_(record_words, size) {}

Replay::Replay(std::size_t capacity) : capacity_(capacity) {
  constexpr std::size_t most = std::numeric_limits<std::uint32_t>::max();
  if (capacity < 1 || capacity > most) {
    throw InputError("replay capacity is {}; expected 1 to {}", capacity, most);
  }
  const std::size_t bytes = (capacity * record_words * sizeof(float) / huge_page + 1) * huge_page;
  records_.reset(static_cast<float*>(std::aligned_alloc(huge_page, bytes)));
  if (!records_) throw InputError("no memory for a replay of {} transitions", capacity);
  // With small pages nearly every draw would miss the TLB. A refusal costs only speed.
  madvise(records_.get(), bytes, MADV_HUGEPAGE);
}

void Replay::add(const Transition& transition) {
  assert(transition.action >= 0 && transition.action < Transition::action_count);
  float* record = records_.get() + next_ * record_words;
  for (int i = 0; i < Transition::state_size; ++i) {
    record[i] = std::bit_cast<float>(to_fixed_point(transition.state[i]) |
                                     to_fixed_point(transition.next_state[i]) << 16);
  }
  record[reward_word] = transition.reward;
  record[outcome_word] = (transition.action + 1.F) * (transition.terminal ? -1.F : 1.F);
  if (++next_ == capacity_) next_ = 0;
  size_ = std::min(size_ + 1, capacity_);
}

void Replay::sample(Random& random, TransitionBatch& batch) const {
  assert(size_ > 0);
  for (const float*& record : batch.records_) {
    record = records_.get() + std::size_t{random.below(size_)} * record_words;
    __builtin_prefetch(record);
    __builtin_prefetch(record + record_words - 1);
  }
  load_samples(batch.records_, batch.words_);
  unpack(batch.words_, batch);
}

}  // namespace grouser
