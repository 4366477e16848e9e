// One scan, sorted into the window's cells and layers.
#pragma once

#include <vector>

#include "perception/depth_image.hpp"
#include "perception/self_filter.hpp"
#include "perception/window.hpp"

namespace grouser {

/// Bit i stands for layer i of a cell, from the bottom.
using Layers = std::uint64_t;

/// Heights and places are in the window frame. Never allocates after construction.
class ScanGrid {
 public:
  /// Points in the window past the first `max_points` are left out.
  ScanGrid(const Window& window, int max_points);

  /// Replaces the last scan. The poses must be valid and normalised.
  void fill(const Scan& scan, const Transform& window_from_sensor,
            const Transform& window_from_body, const SelfFilter& self) noexcept;

  /// The layers of a cell that hold a point which is no stray: two more lie within a cell and a
  /// layer of it.
  [[nodiscard]] Layers solid(int cell) const noexcept;
  /// Counted from the bottom of layer 0, and not rounded.
  [[nodiscard]] float layer_at(float height) const { return (height - base_) / layer_height(); }
  [[nodiscard]] float middle_of(int layer) const { return base_ + (layer + 0.5F) * layer_height(); }

  /// Asks for the height of the surface whose top is in `layer`.
  void choose(int cell, int layer) noexcept { surfaces_[cell].layer = layer; }
  /// Finds the heights that were asked for.
  void measure() noexcept;
  /// After `measure`. Unknown for a cell in which nothing was chosen.
  [[nodiscard]] float height(int cell) const {
    return base_ + surfaces_[cell].sum / surfaces_[cell].count * layer_height();
  }

  /// Whether there are points a little below the chosen surface, in that cell or beside it.
  [[nodiscard]] bool tops_a_face(int cell) const noexcept;

  [[nodiscard]] Sight sight(const Vec3<float>& place) const noexcept;
  [[nodiscard]] const Vec3<float>& sensor() const { return sensor_; }

 private:
  /// Counts to three in every layer at once.
  struct Tally {
    Layers one = 0;
    Layers two = 0;
    Layers three = 0;

    void add(Layers layers) {
      three |= two & layers;
      two |= one & layers;
      one |= layers;
    }
  };
  struct Column {
    Layers occupied = 0;
    Tally near;  ///< The points in each layer and the two beside it.
  };
  struct Surface {
    int layer = -2;  ///< At first so low that no point is in it, or in the layer below.
    float sum = 0;
    float count = 0;
  };
  struct Sample {
    int cell;
    float layer;
  };
  struct Block;

  [[nodiscard]] float layer_height() const { return window_.layer_height; }
  void scatter(const Block& block) noexcept;

  Window window_;
  float base_ = 0;
  Vec3<float> sensor_ = {0, 0, 0};
  DepthImage depths_;
  std::vector<Column> columns_;
  std::vector<Surface> surfaces_;
  std::vector<Sample> samples_;
  std::size_t used_ = 0;
};

}  // namespace grouser
