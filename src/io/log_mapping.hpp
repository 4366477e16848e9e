// The TOML file that says how a log differs from Grouser's own. See docs/logs.md.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "reflex/attitude.hpp"

namespace grouser {

struct LogColumn {
  /// The first column of each group.
  enum Index {
    time,
    speed,
    command,
    pitch,
    roll,
    accel,
    gyro = accel + 3,
    flippers = gyro + 3,
    currents = flippers + 4,
    time_fraction = currents + 2,  ///< Grouser's own logs end before this one.
    orientation,
    count = orientation + 4,
  };

  static constexpr std::array<const char*, count> names = {"t",
                                                           "speed",
                                                           "command_speed",
                                                           "pitch",
                                                           "roll",
                                                           "accel_x",
                                                           "accel_y",
                                                           "accel_z",
                                                           "gyro_x",
                                                           "gyro_y",
                                                           "gyro_z",
                                                           "flipper_fl",
                                                           "flipper_fr",
                                                           "flipper_rl",
                                                           "flipper_rr",
                                                           "current_left",
                                                           "current_right",
                                                           "t_fraction",
                                                           "orientation_x",
                                                           "orientation_y",
                                                           "orientation_z",
                                                           "orientation_w"};
};

struct LogUnit {
  std::string_view name;
  double count_per_si_unit;
};

/// The units that a column can have, in each accepted spelling. The first is the SI unit.
std::span<const LogUnit> get_log_units(int column);

struct LogMapping {
  struct Column {
    std::string header;  ///< Empty for the column's own name.
    bool is_negated = false;
    bool is_ignored = false;
    /// How much of the log's unit makes the SI unit, if the mapping states it.
    std::optional<double> count_per_si_unit;
  };

  std::array<Column, LogColumn::count> columns;
  std::optional<double> time_wrap;  ///< The value of `t` at which it restarts from 0.
  /// The robot's forward, left and up axes in the sensor's frame.
  std::array<Vector3, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

/// Throws InputError, naming the line and the key.
LogMapping parse_mapping(std::string_view toml, const std::string& source);

}  // namespace grouser
