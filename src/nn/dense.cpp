#include "nn/dense.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

namespace grouser {
namespace {

constexpr int register_count = HWY_ARCH_X86 && register_width < 16 ? 16 : 32;

/// Calls `visit` with `count`, from 1 to `Most`, as a compile-time constant.
template <int Most, class Visitor>
GROUSER_INLINE void with_constant(int count, const Visitor& visit) {
  if (count == Most) {
    visit(std::integral_constant<int, Most>{});
  } else if constexpr (Most > 1) {
    with_constant<Most - 1>(count, visit);
  }
}

/// A load that stays a load. Tuned for some processors, GCC would repeat it inside every
/// multiply-add that uses it, and the loop would wait on the cache.
GROUSER_INLINE Native load_once(const float* from) {
  Native value = hn::Load(FloatTag{}, from);
#if HWY_ARCH_X86
  asm("" : "+v"(value.raw));
#endif
  return value;
}

// Matrix times batch. A tile keeps some rows of one strip of samples in registers.

using Strip = Pack<2>;
static_assert(batch_multiple % Strip::width == 0);
constexpr int tallest_tile = register_count * 3 / 8;
/// Eight sums only just cover the latency of two multiply-add units, and any hitch idles them.
constexpr int usual_tile = std::min(tallest_tile, 8);

/// A matrix whose element (row, column) is `values[row * row_step + column * column_step]`.
struct Matrix {
  const float* values;
  int rows;
  int columns;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step;
};

template <int Rows, class Start, class Finish>
GROUSER_INLINE void multiply_tile(const Matrix& matrix, int first_row, const float* from, float* to,
                                  std::ptrdiff_t stride, Start start, Finish finish) {
  std::array<Strip, Rows> sums;
#pragma GCC unroll 16
  for (int row = 0; row < Rows; ++row) sums[row] = start(first_row + row);
  const float* factors = matrix.values + first_row * matrix.row_step;
  int columns = matrix.columns;
  do {
    const Strip values = Strip::load(from);
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) sums[row] += values * factors[row * matrix.row_step];
    from += stride;
    factors += matrix.column_step;
  } while (--columns > 0);
#pragma GCC unroll 16
  for (int row = 0; row < Rows; ++row) finish(sums[row], to + (first_row + row) * stride);
}

/// Calls `finish(start(row) + product, place)` for every strip of every row of `to`.
template <class Start, class Finish>
GROUSER_INLINE void multiply(const Matrix matrix, const Batch& from, Batch& to, Start start,
                             Finish finish) {
  const std::ptrdiff_t stride = from.stride();
  for (int sample = 0; sample < from.size(); sample += Strip::width) {
    for (int row = 0; row < matrix.rows;) {
      // A short last tile would wait on the latency of its few sums, so it joins the one before.
      const int left = matrix.rows - row;
      const int height = left <= tallest_tile ? left : usual_tile;
      with_constant<tallest_tile>(height, [&](auto rows) {
        multiply_tile<rows()>(matrix, row, from.row(0) + sample, to.row(0) + sample, stride, start,
                              finish);
      });
      row += height;
    }
  }
}

// Batch times transposed batch. A tile keeps one register of partial sums for each weight.

constexpr int gradient_rows = register_count == 16 ? 3 : 4;
constexpr int gradient_columns = 4;
constexpr int gradient_tile = gradient_rows * gradient_columns;

using Four = hn::FixedTag<float, gradient_columns>;

/// The sum of a vector's blocks of four lanes.
template <class Tag>
GROUSER_INLINE hn::Vec<Four> folded(Tag tag, hn::Vec<Tag> value) {
  if constexpr (hn::MaxLanes(tag) == gradient_columns) {
    return value;
  } else {
    const hn::Half<Tag> half;
    return folded(half, hn::Add(hn::LowerHalf(half, value), hn::UpperHalf(half, value)));
  }
}

/// Lane i of the result is the sum of all lanes of `sums[i]`. Shuffles within a block are cheap.
GROUSER_INLINE hn::Vec<Four> totals_of(const Native* sums) {
  const auto pairs = [](Native a, Native b) {
    return hn::Add(hn::InterleaveLower(FloatTag{}, a, b), hn::InterleaveUpper(FloatTag{}, a, b));
  };
  return folded(FloatTag{}, pairs(pairs(sums[0], sums[2]), pairs(sums[1], sums[3])));
}

/// With `WithBiases` it also sums the rows of `delta`, on adders that would otherwise be idle.
template <int Rows, int Columns, bool WithBiases>
GROUSER_INLINE void add_gradient_tile(const float* input, const float* delta, int size,
                                      std::ptrdiff_t stride, int inputs, float* gradient,
                                      float* bias_gradient) {
  Pack<Rows> bias_sums = 0.F;
  std::array<Native, gradient_tile> sums;
#pragma GCC unroll 16
  for (Native& partial : sums) partial = hn::Zero(FloatTag{});
  const float* const end = input + size;
  // The first products start the sums. GCC would keep a register for zero, and none is spare.
  const auto add_samples = [&](auto first) __attribute__((always_inline)) {
    std::array<Native, Rows> factors;
#pragma GCC unroll 4
    for (int row = 0; row < Rows; ++row) {
      factors[row] = load_once(delta + row * stride);
      if constexpr (WithBiases)
        bias_sums.parts[row] = first ? factors[row] : hn::Add(bias_sums.parts[row], factors[row]);
    }
#pragma GCC unroll 4
    for (int column = 0; column < Columns; ++column) {
      const Native value = load_once(input + column * stride);
#pragma GCC unroll 4
      for (int row = 0; row < Rows; ++row) {
        Native& partial = sums[row * gradient_columns + column];
        partial = first ? hn::Mul(factors[row], value) : hn::MulAdd(factors[row], value, partial);
      }
    }
    input += register_width;
    delta += register_width;
  };
  add_samples(std::true_type{});
  while (input != end) add_samples(std::false_type{});

#pragma GCC unroll 4
  for (int row = 0; row < Rows; ++row) {
    if constexpr (WithBiases) {
      bias_gradient[row] += hn::GetLane(hn::SumOfLanes(FloatTag{}, bias_sums.parts[row]));
    }
    const hn::Vec<Four> totals = totals_of(&sums[row * gradient_columns]);
    float* to = gradient + row * inputs;
    if constexpr (Columns == gradient_columns) {
      hn::StoreU(hn::Add(hn::LoadU(Four{}, to), totals), Four{}, to);
    } else {
      std::array<float, gradient_columns> parts;
      hn::StoreU(totals, Four{}, parts.data());
      for (int column = 0; column < Columns; ++column) to[column] += parts[column];
    }
  }
}

}  // namespace

HWY_FLATTEN void Dense::evaluate(const float* input, float* output) const noexcept {
  constexpr int together = gradient_columns;  // Rows, which then share the sum across lanes.
  const int whole = inputs / register_width * register_width;
  for (int first = 0; first < outputs; first += together) {
    with_constant<together>(std::min(together, outputs - first), [&](auto rows) {
      const float* factors = weights + first * inputs;
      Pack<together> sums = 0.F;
      const auto add = [&](int column, Native values) {
        for (int row = 0; row < rows; ++row) {
          sums.parts[row] = hn::MulAdd(hn::LoadU(FloatTag{}, factors + row * inputs + column),
                                       values, sums.parts[row]);
        }
      };
      for (int column = 0; column < whole; column += register_width)
        add(column, hn::LoadU(FloatTag{}, input + column));
      // The last register overlaps the one before it.
      if (const int column = inputs - register_width; whole > 0 && whole < inputs) {
        add(column, hn::IfThenZeroElse(hn::FirstN(FloatTag{}, whole - column),
                                       hn::LoadU(FloatTag{}, input + column)));
      }
      std::array<float, together> totals;
      hn::StoreU(totals_of(sums.parts.data()), Four{}, totals.data());
      for (int row = 0; row < rows; ++row) {
        for (int column = 0; whole == 0 && column < inputs; ++column)
          totals[row] += factors[row * inputs + column] * input[column];
        output[first + row] = activate(activation, totals[row] + biases()[first + row]);
      }
    });
  }
}

HWY_FLATTEN void Dense::forward(const Batch& input, Batch& output) const {
  multiply(
      {weights, outputs, inputs, inputs, 1}, input, output,
      [offsets = biases()](int row) { return offsets[row]; },
      [kind = activation](const Strip& total, float* to) { activate(kind, total).store(to); });
}

HWY_FLATTEN void Dense::propagate(const Batch& delta, Activation source, Batch& input) const {
  multiply(
      {weights, std::min(inputs, input.features()), outputs, 1, inputs}, delta, input,
      [](int) { return 0.F; },
      [source](const Strip& total, float* to) {
        gradient_before(source, Strip::load(to), total).store(to);
      });
}

HWY_FLATTEN void Dense::add_gradient(const Batch& input, const Batch& delta,
                                     float* gradient) const {
  for (int row = 0; row < outputs; row += gradient_rows) {
    with_constant<gradient_rows>(std::min(gradient_rows, outputs - row), [&](auto rows) {
      const auto add_tile = [&](int column, auto with_biases) {
        const int width = std::min(gradient_columns, inputs - column);
        with_constant<gradient_columns>(width, [&](auto columns) {
          add_gradient_tile<decltype(rows)::value, columns(), decltype(with_biases)::value>(
              input.row(column), delta.row(row), input.size(), input.stride(), inputs,
              gradient + row * inputs + column, gradient + outputs * inputs + row);
        });
      };
      add_tile(0, std::true_type{});
      for (int column = gradient_columns; column < inputs; column += gradient_columns) {
        add_tile(column, std::false_type{});
      }
    });
  }
}

}  // namespace grouser
