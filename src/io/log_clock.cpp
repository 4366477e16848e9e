#include "io/log_clock.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace grouser {
namespace {

/// The runtime tolerates a clock that steps back by less than this, so a log may too.
constexpr Seconds max_clock_jitter = 0.1;

bool is_integer(double value) { return value == std::floor(value); }

/// The mean of the first forward steps of `ticks`.
double estimate_tick_step(std::span<const double> ticks) {
  double sum = 0;
  int count = 0;
  for (std::size_t i = 1; i < ticks.size() && count < 100; ++i) {
    if (ticks[i] <= ticks[i - 1]) continue;
    sum += ticks[i] - ticks[i - 1];
    ++count;
  }
  return sum / std::max(count, 1);
}

/// The period, in ticks, that explains a step back from `before` to `after` as a wrap, or 0.
double find_wrap_period(const LogTable& table, double before, double after, double tick_step) {
  if (const auto period = table.timestamp_period ? table.timestamp_period : table.mapping.time_wrap)
    return before - after > *period / 2 ? *period : 0;

  // A second drive in the file also steps back. A wrap has an ordinary step across the very end of
  // an unsigned or a signed range.
  const auto is_wrap = [&](double period) {
    const double step = after + period - before;
    const double minimum = after < 0 ? -period / 2 : 0;
    return step > 0 && step <= 8 * tick_step && step < period / 8 && after >= minimum &&
           after - minimum <= step;
  };
  for (const double period : {0x1p8, 0x1p16, 0x1p24, 0x1p31, 0x1p32}) {
    if (is_integer(before) && is_integer(after) && is_wrap(period)) return period;
  }
  const double day = 86'400 * table.counts_per_si_unit[LogColumn::time];
  // Counters of milliseconds and microseconds that were printed as seconds; a day; a GPS week.
  for (const double period : {0x1p16 / 1e3, 0x1p32 / 1e3, 0x1p32 / 1e6, day, 7 * day}) {
    if (is_wrap(period)) return period;
  }
  return 0;
}

/// Whether `t_fraction` is to be added. Unless the mapping names it, `t` must be whole seconds.
bool has_time_fraction(const LogTable& table) {
  return table.has_column(LogColumn::time_fraction) &&
         (!table.mapping.columns[LogColumn::time_fraction].header.empty() ||
          (table.counts_per_si_unit[LogColumn::time] == 1 &&
           std::ranges::all_of(table.columns[LogColumn::time], is_integer)));
}

void convert_ticks(const LogTable& table, Log& log, std::vector<std::string>& notes) {
  const std::vector<double>& ticks = table.columns[LogColumn::time];
  const double tick_rate = table.counts_per_si_unit[LogColumn::time];
  if (ticks.empty()) {
    for (std::size_t i = 0; i < log.size(); ++i) log[i].t = i / tick_rate;
    return;
  }
  const double tick_step = estimate_tick_step(ticks);
  const bool has_fraction = has_time_fraction(table);
  // A double cannot hold both seconds since 1970 and nanoseconds.
  const double origin = has_fraction ? ticks[0] : 0;
  double wrap_offset = 0;
  for (std::size_t i = 0; i < log.size(); ++i) {
    if (i > 0 && ticks[i] < ticks[i - 1] && !table.is_record) {
      const double period = find_wrap_period(table, ticks[i - 1], ticks[i], tick_step);
      if (period > 0 && wrap_offset == 0) {
        notes.push_back(
            fmt::format("t wraps with a period of {}, first at line {}, and was unwrapped", period,
                        table.lines[i]));
      }
      wrap_offset += period;
    }
    log[i].t = (ticks[i] - origin + wrap_offset) / tick_rate;
    if (has_fraction) {
      log[i].t += table.columns[LogColumn::time_fraction][i] /
                  table.counts_per_si_unit[LogColumn::time_fraction];
    }
    if (!std::isfinite(log[i].t))
      throw InputError("{}:{}: t is incomplete or out of range", table.source, table.lines[i]);
  }
}

/// A record keeps a clock that was set back during the drive, and continues from where it was.
void enforce_monotonic_time(const LogTable& table, Log& log) {
  Seconds offset = 0;
  for (std::size_t i = 1; i < log.size(); ++i) {
    log[i].t += offset;
    const Seconds decrease = log[i - 1].t - log[i].t;
    if (decrease <= 0) continue;
    if (table.is_record) {
      offset += decrease;
    } else if (decrease >= max_clock_jitter) {
      throw InputError(
          "{}:{}: time runs back from {} to {} s; sort the rows, give each drive its own file, or "
          "set units.time_wrap in the mapping if the clock wraps",
          table.source, table.lines[i], log[i - 1].t, log[i].t);
    }
    log[i].t = log[i - 1].t;
  }
}

}  // namespace

void set_log_times(const LogTable& table, Log& log, std::vector<std::string>& notes) {
  convert_ticks(table, log, notes);
  enforce_monotonic_time(table, log);
}

}  // namespace grouser
