#pragma once

#include <cstring>

#include "perception/inputs.hpp"

namespace grouser {

/// Reads the records of a view in order. A layout that makes no sense has none.
class PointReader {
 public:
  explicit PointReader(const PointView& view) : view_(view) {
    const std::size_t last = std::ranges::max(view.offsets);
    const std::size_t size = view.bytes.size();
    if (view.stride < sizeof(float) || last > view.stride - sizeof(float)) return;
    if (view.row_stride == 0) {
      view_.row_points = size / view.stride;
      view_.row_stride = size;
    }
    if (view_.row_points > 0 && view_.row_points <= view_.row_stride / view.stride) {
      rest_ = view.bytes;
    }
  }

  /// Fills the fronts of three arrays of `capacity` floats. Returns how many, and 0 at the end.
  int read(float* x, float* y, float* z, std::size_t capacity) noexcept {
    if (row_.empty() && !rest_.empty()) {
      row_ = rest_.first(std::min(view_.row_points, rest_.size() / view_.stride) * view_.stride);
      rest_ = rest_.subspan(std::min(view_.row_stride, rest_.size()));
    }
    if (row_.empty()) return 0;
    const std::size_t stride = view_.stride;
    const std::array<std::size_t, 3> offsets = view_.offsets;
    const std::size_t count = std::min(capacity, row_.size() / stride);
    const std::byte* record = row_.data();
    for (std::size_t i = 0; i < count; ++i, record += stride) {
      std::memcpy(x + i, record + offsets[0], sizeof(float));
      std::memcpy(y + i, record + offsets[1], sizeof(float));
      std::memcpy(z + i, record + offsets[2], sizeof(float));
    }
    row_ = row_.subspan(count * stride);
    return static_cast<int>(count);
  }

 private:
  PointView view_;
  std::span<const std::byte> row_;
  std::span<const std::byte> rest_;
};

}  // namespace grouser
