#include "perception/scan_fusion.hpp"

#include "base/median.hpp"

namespace grouser {
namespace {

constexpr float new_share = 0.3;  // Of a height that agrees: averages noise over about six scans.
constexpr int max_doubts = 3;     // Scans; one or two may just miss something thin.
/// Every so many cells are asked about drift. Prime, so that they fall in no pattern.
constexpr int drift_spacing = 7;
constexpr std::size_t min_drift_cells = 20;  // Fewer may all lie on one thing that moves.

}  // namespace

ScanFusion::ScanFusion(const Robot& robot, const Window& window, float clearance)
    : window_(window),
      finder_(robot, window, clearance),
      residuals_(Window::cells / drift_spacing + 1) {}

ScanFusion::Result ScanFusion::fuse(ScanGrid& scan, const Transform& window_from_body,
                                    HeightMap& map) noexcept {
  const int cells = finder_.find(map, window_from_body, scan);
  scan.measure();
  const float excess = drift(scan, map);
  for (int cell = 0; cell < Window::cells; ++cell) update(cell, scan, excess, map[cell]);
  return {cells, excess};
}

/// The median of how much higher the scan finds the ground than the map has it, if most agree.
float ScanFusion::drift(const ScanGrid& scan, const HeightMap& map) noexcept {
  std::size_t count = 0;
  for (int cell = 0; cell < Window::cells; cell += drift_spacing) {
    const float residual = scan.height(cell) - map[cell].first_height;
    const bool is_wall = scan.height(cell) > finder_.path(cell).level + window_.max_step;
    if (!std::isnan(residual) && !is_wall && is_flat(map, cell) && !scan.tops_a_face(cell))
      residuals_[count++] = residual;
  }
  if (count < min_drift_cells) return 0;
  const std::span<float> residuals = std::span(residuals_).first(count);
  const float median = compute_median_in_place(residuals);
  const std::size_t agreeing = std::ranges::count_if(
      residuals, [&](float residual) { return abs(residual - median) < window_.same_surface; });
  return 2 * agreeing > count ? median : 0;
}

/// On a riser the map keeps the highest point ever seen, and a scan mostly finds a lower one. Taken
/// for drift, that would sink the remembered ground further with every scan of a staircase.
bool ScanFusion::is_flat(const HeightMap& map, int cell) const noexcept {
  const float height = map[cell].height;
  const bool on_the_floor =
      abs(height - finder_.path(Window::index(0, 0)).level) < 2 * window_.same_surface;
  return on_the_floor ||
         std::ranges::all_of(std::array{-1, 1, -Window::side, Window::side}, [&](int step) {
           return abs(map[cell + step].height - height) < window_.same_surface;
         });
}

/// A rise is believed at once. A fall is not: the scan may have caught only the face of a step.
void ScanFusion::update(int index, const ScanGrid& scan, float drift,
                        HeightMap::Cell& cell) const noexcept {
  const GroundFinder::Path& path = finder_.path(index);
  const float height = scan.height(index) - drift;
  const float contact = path.contact_height - drift;
  const HeightMap::Cell fresh = {height, height,
                                 contact < height - window_.layer_height ? contact : height};
  if (std::isnan(cell.height) || height > cell.height + window_.same_surface) {
    cell = fresh;
  } else if (height >= cell.height - window_.same_surface) {
    cell = {cell.height + new_share * (height - cell.height), cell.first_height,
            fresh.probe_height};
  } else {
    const Sight sight = scan.sight(window_.point(index, cell.probe_height + drift));
    const bool ground_shows = height <= path.level + window_.layer_height;
    if (sight == Sight::clear || (sight == Sight::unseen && ground_shows)) {
      if (++cell.doubts >= max_doubts) cell = fresh;
    } else if (sight == Sight::blocked) {
      cell.doubts = std::max(cell.doubts - 1, 0);
    }
  }
}

}  // namespace grouser
