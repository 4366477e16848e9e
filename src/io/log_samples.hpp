// Helpers that the readers and checks of a log share.
#pragma once

#include <algorithm>

#include "eval/log.hpp"

namespace grouser {

/// Selects one row for each IMU sample, also where the parts of a sample are in separate rows: the
/// rows with an acceleration or, in a log without any, those with a pitch.
class ImuSampleFilter {
 public:
  explicit ImuSampleFilter(const Log& log)
      : has_accel_(std::ranges::any_of(log, [](const LogRow& row) { return !!row.imu.accel; })) {}

  bool operator()(const LogRow& row) const {
    return has_accel_ ? row.imu.accel.has_value() : row.imu.pitch.has_value();
  }

 private:
  bool has_accel_;
};

}  // namespace grouser
