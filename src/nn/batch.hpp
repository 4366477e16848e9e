#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace grouser {

/// The number of samples in a batch is a multiple of this.
inline constexpr int batch_multiple = 32;

/// Features of many samples, one row a feature, so that samples lie along the vector lanes.
/// Every row is aligned to 64 bytes. Rows are `stride()` floats apart, which is more than `size()`.
class Batch {
 public:
  Batch() = default;
  /// All zeros. Throws InputError unless `size` is a positive multiple of `batch_multiple`.
  Batch(int features, int size);

  [[nodiscard]] int features() const { return features_; }
  [[nodiscard]] int size() const { return size_; }
  /// The spare cache line keeps a column from falling into a few sets of the cache.
  [[nodiscard]] std::ptrdiff_t stride() const { return size_ + line_width; }

  float* row(int feature) { return reinterpret_cast<float*>(lines_.data()) + feature * stride(); }
  [[nodiscard]] const float* row(int feature) const {
    return reinterpret_cast<const float*>(lines_.data()) + feature * stride();
  }
  float& at(int feature, int sample) { return row(feature)[sample]; }
  [[nodiscard]] float at(int feature, int sample) const { return row(feature)[sample]; }

 private:
  static constexpr int line_width = 16;
  struct alignas(64) Line {
    std::array<float, line_width> values;
  };

  int features_ = 0;
  int size_ = 0;
  std::vector<Line> lines_;
};

/// Fills `batch` from one pointer a sample, bit for bit. Each points to `batch.features()` floats,
/// and must be readable for at least 16.
void load_samples(std::span<const float* const> samples, Batch& batch);

/// Copies `count` rows between two batches of one size.
void copy_rows(const Batch& from, int first_from, Batch& to, int first_to, int count);

}  // namespace grouser
