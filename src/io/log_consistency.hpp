// Compares the accelerometer, the attitude columns and the gyro of a log with each other.
#pragma once

#include "io/log_bins.hpp"

namespace grouser {

/// Two sensors that disagree about one angle.
struct TiltMismatch {
  enum class Kind {
    gain,    ///< They are proportional: a wrong sign, unit or clock.
    change,  ///< One shows a rotation that the other does not: a wrong axis, or a dead column.
    offset,  ///< They differ for most of the log.
  };

  Kind kind;
  TiltSensor reference;
  TiltSensor tested;
  int axis;     ///< 0 for pitch, 1 for roll.
  double gain;  ///< The reference's change over the tested sensor's, for `Kind::gain`.
  // The largest disagreement: angles for `Kind::offset`, and otherwise their changes, in rad.
  Seconds time;
  double reference_value;
  double tested_value;
};

/// The mismatches of the first pair of sensors that has any, at most one for each axis.
///
/// Changes are compared between bins of 4, 8, 16 ... samples. Vibration, linear acceleration, delay
/// and gyro bias each spoil some bin sizes, while a wrong sign, unit or clock shows in all of them.
/// A log that moves too little to tell has no mismatch.
std::vector<TiltMismatch> find_tilt_mismatches(const Log& log);

}  // namespace grouser
