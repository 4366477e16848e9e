// The difference between the left and the right track, which a side profile omits.
#pragma once

#include "import/columns.hpp"
#include "model/course_metadata.hpp"
#include "model/robot.hpp"

namespace grouser {

/// The height of the ground under each main track, for each row of a corridor. Both are NaN where
/// either is unknown.
struct TrackHeights {
  std::vector<float> left;
  std::vector<float> right;
  float separation = 0;  ///< The lateral distance between the two samples of a row, m.
};

/// `cells` has a height or NaN for each cell of `corridor`, row by row. A track rests on its
/// highest cell. If `has_outliers`, as a point cloud does, it rests on the median.
TrackHeights compute_track_heights(std::span<const float> cells, const Corridor& corridor,
                                   const Robot& robot, bool has_outliers);

/// The greatest roll of a robot whose tracks each rest on the highest ground along the chassis. Its
/// position is measured from the start of `corridor`.
CrossSlope compute_cross_slope(const TrackHeights& tracks, const Corridor& corridor,
                               const Robot& robot);

}  // namespace grouser
