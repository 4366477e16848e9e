#include "io/log_bursts.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/median.hpp"
#include "io/log_samples.hpp"

namespace grouser {
namespace {

/// Samples that a host stamps on arrival in one burst are closer together than this.
constexpr Seconds max_burst_spacing = 1e-3;

/// IMU samples with one timestamp.
struct Burst {
  Seconds timestamp;
  int sample_count;
};

/// Empty unless a tenth of `times` repeat the one before.
std::vector<Burst> find_bursts(std::span<const Seconds> times) {
  if (times.size() < 2) return {};
  const std::size_t stride = std::min<std::size_t>(times.size() - 1, 512);
  std::vector<Seconds> mean_intervals;
  for (std::size_t i = stride; i < times.size(); i += stride)
    mean_intervals.push_back((times[i] - times[i - stride]) / stride);
  const Seconds tolerance = std::min(max_burst_spacing, compute_median(mean_intervals) / 10);
  const auto starts_burst = [&](std::size_t i) {
    return i == 0 || times[i] - times[i - 1] > tolerance;
  };
  const std::size_t burst_count =
      std::ranges::count_if(std::views::iota(0UZ, times.size()), starts_burst);
  if (burst_count < 3 || burst_count > 0.9 * times.size()) return {};
  std::vector<Burst> bursts;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (starts_burst(i)) bursts.push_back({times[i], 0});
    ++bursts.back().sample_count;
  }
  return bursts;
}

struct BurstTiming {
  /// A burst has the time of its last sample, as on arrival. Otherwise it has that of its first, as
  /// with a coarse clock.
  bool is_stamped_at_end;
  Seconds sample_interval;
  double relative_error;
};

BurstTiming fit_burst_timing(std::span<const Burst> bursts, bool is_stamped_at_end) {
  // The first and the last burst may be partial.
  std::vector<Seconds> intervals;
  for (std::size_t i = 1; i + 1 < bursts.size(); ++i) {
    const Burst& neighbor = bursts[is_stamped_at_end ? i - 1 : i + 1];
    intervals.push_back(std::abs(neighbor.timestamp - bursts[i].timestamp) /
                        bursts[i].sample_count);
  }
  BurstTiming timing = {is_stamped_at_end, compute_median(intervals), 0};
  for (const Seconds interval : intervals)
    timing.relative_error += std::min(1.0, std::abs(interval / timing.sample_interval - 1));
  timing.relative_error /= intervals.size();
  return timing;
}

/// One time for each sample of `bursts`.
std::vector<Seconds> compute_sample_times(std::span<const Burst> bursts) {
  const BurstTiming at_start = fit_burst_timing(bursts, false);
  const BurstTiming at_end = fit_burst_timing(bursts, true);
  const BurstTiming timing =
      at_end.relative_error + 0.01 < at_start.relative_error ? at_end : at_start;
  const auto get_step = [&](std::size_t next) -> Seconds {
    if (next == 0 || next == bursts.size()) return INFINITY;
    return bursts[next].timestamp - bursts[next - 1].timestamp;
  };
  const Seconds median_step = compute_median(std::vector(
      std::from_range, std::views::iota(1UZ, bursts.size()) | std::views::transform(get_step)));

  std::vector<Seconds> times;
  bool follows_gap = true;
  for (std::size_t i = 0; i < bursts.size(); ++i) {
    const auto [timestamp, count] = bursts[i];
    const Seconds step = get_step(timing.is_stamped_at_end ? i : i + 1);
    const bool is_gap = step > std::max(3 * count * timing.sample_interval, 1.5 * median_step);
    Seconds interval = is_gap ? timing.sample_interval : step / count;
    Seconds start = timestamp;
    if (timing.is_stamped_at_end) {
      start -= (count - 1) * interval;
    } else if (follows_gap && !is_gap) {
      // Logging began between two ticks of the clock.
      interval = std::min(interval, timing.sample_interval);
      start += step - count * interval;
    }
    for (int j = 0; j < count; ++j) times.push_back(start + j * interval);
    follows_gap = is_gap;
  }
  return times;
}

}  // namespace

void spread_bursts(Log& log, std::vector<std::string>& notes) {
  const ImuSampleFilter is_sample(log);
  std::vector<Seconds> times;
  for (const LogRow& row : log) {
    if (is_sample(row)) times.push_back(row.t);
  }
  const std::vector<Burst> bursts = find_bursts(times);
  if (bursts.empty()) return;
  notes.push_back(fmt::format("{} IMU samples share {} timestamps, and were spread evenly",
                              times.size(), bursts.size()));
  times = compute_sample_times(bursts);
  std::size_t next = 0;
  Seconds previous_time = -INFINITY;
  for (LogRow& row : log) {
    if (is_sample(row)) row.t = times[next++];
    if (next < times.size()) row.t = std::min(row.t, times[next]);
    previous_time = row.t = std::max(row.t, previous_time);
  }
}

}  // namespace grouser
