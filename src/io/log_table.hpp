// The columns of a log as they are in its file, with their units.
#pragma once

#include "base/table.hpp"
#include "io/log_mapping.hpp"

namespace grouser {

/// Indexed by LogColumn.
struct LogTable : Table {
  std::string source;
  LogMapping mapping;
  /// With the mapping's sign.
  std::array<double, LogColumn::count> counts_per_si_unit = {};
  /// The mapping or the header states the unit.
  std::array<bool, LogColumn::count> is_unit_stated = {};
  /// `t` is text such as 10:15:00.020, and restarts after this many seconds.
  std::optional<double> timestamp_period;
  /// Grouser wrote the file, so its signs, units and clock are right, and a bad sample is a fault
  /// that the runtime received.
  bool is_record = false;

  [[nodiscard]] bool has_column(int column) const { return !columns[column].empty(); }
};

/// Throws InputError at a bad row, a missing column, or a record of another version.
LogTable read_log_table(std::string_view csv, const std::string& source, const LogMapping& mapping);

}  // namespace grouser
