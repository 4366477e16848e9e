#include "control/planner_stall.hpp"

namespace grouser {
namespace {

/// The variance of the difference between two profiles, had the robot gone `shift` cells between
/// them. The mean is left out, for it is only the chassis rising or sinking.
float mismatch(const Grid& grid, const Heights& earlier, const Heights& now, int shift) {
  const int count = grid.count - shift;
  float total = 0;
  float squares = 0;
  for (int cell = 0; cell < count; ++cell) {
    const float difference = now[cell] - earlier[cell + shift];
    total += difference;
    squares += difference * difference;
  }
  return (squares - total * total / count) / count;
}

}  // namespace

bool StallWatch::update(const Grid& grid, const View& view, float advance,
                        float patience) noexcept {
  constexpr float clear_ratio = 4;        // Standing still must fit this much better than moving.
  constexpr float least_mismatch = 1e-5;  // m²; less is rounding on featureless ground.
  commanded_ += abs(advance);
  const bool comparable = started_ && view.reversed == reversed_ && std::isfinite(commanded_);
  if (comparable && commanded_ < patience) return stalled_;

  stalled_ = false;
  if (comparable) {
    const float cells = commanded_ * heading(view.pitch).x / grid.dx;
    const int shift = static_cast<int>(rint(clamp(cells, 0, grid.count / 2.F)));
    stalled_ = mismatch(grid, earlier_, view.heights, shift) >
               clear_ratio * mismatch(grid, earlier_, view.heights, 0) + least_mismatch;
  }
  earlier_ = view.heights;
  commanded_ = 0;
  started_ = true;
  reversed_ = view.reversed;
  return stalled_;
}

}  // namespace grouser
