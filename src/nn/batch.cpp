#include "nn/batch.hpp"

#include <algorithm>
#include <cassert>

#include "base/error.hpp"
#include "base/lanes.hpp"

namespace grouser {
namespace {

using Square = std::array<Native, register_width>;

/// Separating even from odd lanes rotates the bits of an element's index by one place, so doing it
/// once for each bit of the lane number swaps lane and register.
template <int Span = register_width>
GROUSER_INLINE Square transposed(const Square& square) {
  if constexpr (Span == 1) {
    return square;
  } else {
    constexpr int half = register_width / 2;
    Square next;
    for (int i = 0; i < half; ++i) {
      next[i] = hn::ConcatEven(FloatTag{}, square[2 * i + 1], square[2 * i]);
      next[half + i] = hn::ConcatOdd(FloatTag{}, square[2 * i + 1], square[2 * i]);
    }
    return transposed<Span / 2>(next);
  }
}

}  // namespace

Batch::Batch(int features, int size) : features_(features), size_(size) {
  assert(features >= 0);
  if (size <= 0 || size % batch_multiple != 0) {
    throw InputError("batch size is {}; expected a positive multiple of {}", size, batch_multiple);
  }
  lines_.resize(features * stride() / line_width);
}

void load_samples(std::span<const float* const> samples, Batch& batch) {
  assert(std::ssize(samples) == batch.size());
  const int rows = std::min(batch.features(), register_width);
  const std::ptrdiff_t stride = batch.stride();
  for (int sample = 0; sample < batch.size(); sample += register_width) {
    for (int feature = 0; feature < batch.features(); feature += register_width) {
      // The last square overlaps the one before it, so no cache line past a sample is fetched.
      const int first = std::min(feature, batch.features() - rows);
      Square square;
      for (int i = 0; i < register_width; ++i) {
        square[i] = hn::LoadU(FloatTag{}, samples[sample + i] + first);
      }
      square = transposed(square);
      float* corner = batch.row(first) + sample;
      for (int i = 0; i < register_width; ++i) {
        if (i < rows) hn::Store(square[i], FloatTag{}, corner + i * stride);
      }
    }
  }
}

void copy_rows(const Batch& from, int first_from, Batch& to, int first_to, int count) {
  assert(from.size() == to.size());
  assert(first_from + count <= from.features() && first_to + count <= to.features());
  std::copy_n(from.row(first_from), count * from.stride(), to.row(first_to));
}

}  // namespace grouser
