#include "eval/labels.hpp"

namespace grouser {
namespace {

constexpr Seconds debounce = 0.3;
constexpr float down_share = 0.75;   // Of the rows in that time.
constexpr Seconds upright_time = 1;  // Ends a correction whose operator never let go.
constexpr Seconds longest_run = 30;
constexpr Seconds calm_time = 2;  // A long run is not cut this soon before a fall.

using Rows = std::span<LabelledRow>;

bool is_down(const LabelledRow& row) { return row.state[Feature::phi] > fallen_phi; }

/// The states of a stretch with no gap, through the filters that the reflex runs.
LabelledRun filter_states(std::span<const LogRow> rows) {
  AttitudeFilter attitude;
  FallStateFilter filter;
  Senses senses;
  LabelledRun states;
  Seconds before = rows.front().t;
  bool sensed = false;
  for (const LogRow& row : rows) {
    senses.elapsed = static_cast<float>(row.t - before);
    before = row.t;
    attitude.update(row.imu, senses.elapsed);
    senses.attitude = attitude.attitude();
    senses.accel = row.imu.accel;
    senses.request = row.speed.value_or(senses.request);
    senses.angles[front] = row.flippers[0].value_or(row.flippers[1].value_or(senses.angles[front]));
    if (const auto current = row.current()) senses.current = current;
    const bool has_sample = row.imu.accel || row.imu.pitch;
    sensed = sensed || has_sample;
    if (!sensed) continue;
    const FallState& state = filter.update(senses);
    if (has_sample) states.push_back({row.t, state});
  }
  return states;
}

/// Whether a fall begins at the first row.
bool begins_fall(Rows rows) {
  if (!is_down(rows.front())) return false;
  const auto end = std::ranges::upper_bound(rows, rows.front().t + debounce, {}, &LabelledRow::t);
  const auto count = end - rows.begin();
  return count >= 2 && std::count_if(rows.begin(), end, is_down) >= down_share * count;
}

/// Labels from the fall at the first row until driving resumes, and returns how many rows that is.
std::size_t label_aftermath(Rows rows) {
  bool released = false;
  Seconds last_down = rows.front().t;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    LabelledRow& row = rows[i];
    const bool driving = row.state[Feature::throttle] != 0;
    if (is_down(row)) last_down = row.t;
    const Seconds upright = row.t - last_down;
    if (driving && upright > (released ? debounce : upright_time)) return i;
    released = released || !driving;
    row.label = is_down(row) && !released ? Label::fallen : Label::correcting;
  }
  return rows.size();
}

void cut_into_runs(Rows rows, std::vector<LabelledRun>& runs) {
  std::size_t first = 0;
  const auto cut = [&](std::size_t end) {
    if (end > first) runs.emplace_back(rows.begin() + first, rows.begin() + end);
    first = end;
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (begins_fall(rows.subspan(i))) {
      for (std::size_t j = i; j > first && rows[i].t - rows[j - 1].t <= fall_horizon; --j)
        rows[j - 1].label = Label::falling;
      cut(i + label_aftermath(rows.subspan(i)));
      i = first - 1;
    } else if (rows[i].t - rows[first].t > longest_run + calm_time) {
      cut(std::ranges::lower_bound(rows, rows[i].t - calm_time, {}, &LabelledRow::t) -
          rows.begin());
    }
  }
  cut(rows.size());
}

}  // namespace

std::vector<LabelledRun> label_log(const Log& log) {
  std::vector<LabelledRun> runs;
  for (std::size_t first = 0, end = 1; end <= log.size(); ++end) {
    if (end < log.size() && log[end].t - log[end - 1].t <= run_gap) continue;
    LabelledRun rows = filter_states(std::span(log).subspan(first, end - first));
    cut_into_runs(rows, runs);
    first = end;
  }
  return runs;
}

bool has_fall(const LabelledRun& run) {
  return std::ranges::contains(run, Label::falling, &LabelledRow::label);
}

}  // namespace grouser
