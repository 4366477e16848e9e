// Brings the map up to date with a scan.
#pragma once

#include "perception/ground_finder.hpp"

namespace grouser {

/// Never allocates after construction.
class ScanFusion {
 public:
  struct Result {
    int cells;    ///< In which the scan showed a surface.
    float drift;  ///< m by which the poses were too high. The map is already rid of it.
  };

  ScanFusion(const Robot& robot, const Window& window, float clearance);

  /// `scan` has just been filled, for the window that `map` is at.
  Result fuse(ScanGrid& scan, const Transform& window_from_body, HeightMap& map) noexcept;

 private:
  [[nodiscard]] float drift(const ScanGrid& scan, const HeightMap& map) noexcept;
  [[nodiscard]] bool is_flat(const HeightMap& map, int cell) const noexcept;
  void update(int index, const ScanGrid& scan, float drift, HeightMap::Cell& cell) const noexcept;

  Window window_;
  GroundFinder finder_;
  std::vector<float> residuals_;
};

}  // namespace grouser
