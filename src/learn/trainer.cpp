#include "learn/trainer.hpp"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/error.hpp"
#include "control/policy_file.hpp"
#include "eval/summary.hpp"
#include "eval/trial.hpp"

namespace grouser {
namespace {

constexpr int curve_rows = 200;
constexpr int min_tally = 500;  // Episodes behind the share that is shown.

class Trainer {
 public:
  Trainer(const Sitting& sitting, Checkpoint from)
      : folder_(sitting.folder),
        robot_(sitting.robot),
        settings_(sitting.settings),
        method_(sitting.method),
        threads_(sitting.threads),
        state_(std::move(from)),
        first_decisions_(state_.decisions),
        first_seconds_(state_.seconds) {
    progress_.total = settings_.total_steps();
  }

  Progress run(const ProgressReport& report) {
    update_progress();
    // A kill may have come between the checkpoint and the files that are copied out of it.
    if (!state_.snapshot.empty()) folder_.save(state_);
    for (bool wanted = true; state_.decisions < progress_.total;) {
      const std::int64_t before = state_.decisions;
      add(method_.advance(static_cast<double>(before) / progress_.total, threads_));
      const auto passed = [&](int parts) {
        return state_.decisions * parts / progress_.total > before * parts / progress_.total;
      };
      progress_.validated = passed(settings_.validations) || !wanted;
      if (progress_.validated) {
        validate_and_save();
      } else if (passed(curve_rows)) {
        add_curve_row(std::nullopt);
      }
      update_progress();
      const bool was_wanted = std::exchange(wanted, report(progress_));
      if (!was_wanted) break;
    }
    if (state_.decisions >= progress_.total && settings_.reflex_samples > 0 &&
        !folder_.has_reflex()) {
      folder_.save_reflex(
          learn_default_reflex(robot_, {.samples = settings_.reflex_samples, .threads = threads_}));
      update_progress();
    }
    return progress_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void add(const Round& round) {
    state_.decisions += round.decisions;
    state_.updates += round.updates;
    state_.episodes += round.tally.episodes;
    since_row_.tally += round.tally;
    since_row_.updates += round.updates;
    for (const auto& [name, mean] : round.losses) since_row_.losses[name] += mean * round.updates;
    recent_ += round.tally;
    if (recent_.episodes >= min_tally) {
      progress_.reached_share = static_cast<double>(recent_.reached) / recent_.episodes;
      recent_ = {};
    }
  }

  void update_progress() {
    const double elapsed = std::chrono::duration<double>(Clock::now() - started_).count();
    state_.seconds = first_seconds_ + elapsed;
    progress_.decisions = state_.decisions;
    progress_.updates = state_.updates;
    progress_.seconds = state_.seconds;
    progress_.speed = (state_.decisions - first_decisions_) / elapsed;
    if (!state_.best_policy.empty()) progress_.best = state_.best;
  }

  void validate_and_save() {
    state_.snapshot = method_.snapshot();
    if (!std::ranges::all_of(state_.snapshot, [](float value) { return std::isfinite(value); })) {
      throw InputError("training blew up, and was not saved; try a lower learning rate");
    }
    const auto policy = std::make_shared<Policy>(method_.policy());
    const TrialSettings trial = {method_.conditions(), settings_.validation_episodes, 0,
                                 Split::validation, threads_};
    const Summary summary = summarise(
        run_trial(policy->robot, PolicyController(policy, false), method_.courses(), trial)
            .episodes);
    const Metrics means = summary.metrics.value_or(Spread{}).mean;
    const Standing standing = {state_.decisions, summary.reached_share(), means.pitch_travel,
                               means.peak_pitch_rate};

    const std::string json = policy_to_json(*policy);
    if (state_.best_policy.empty() || standing.cost() <= state_.best.cost()) {
      state_.best = standing;
      state_.best_policy = json;
    }
    update_progress();
    add_curve_row(standing);
    folder_.save(state_);
    folder_.keep_policy(state_.decisions, json);
  }

  void add_curve_row(const std::optional<Standing>& standing) {
    std::string header;
    std::string row;
    const auto cell = [&](std::string_view name, double value, double count = 1) {
      const char* comma = header.empty() ? "" : ",";
      header += fmt::format("{}{}", comma, name);
      const double mean = value / count;
      row += comma;
      if (count > 0)
        row += mean == std::floor(mean) ? fmt::format("{:.0f}", mean) : fmt::format("{:.5g}", mean);
    };
    const Tally& tally = since_row_.tally;
    cell("decisions", state_.decisions);
    cell("updates", state_.updates);
    cell("episodes", state_.episodes);
    cell("seconds", state_.seconds);
    cell("episode_reward", tally.reward, tally.episodes);
    cell("reached_share", tally.reached, tally.episodes);
    for (const auto& [name, total] : since_row_.losses) cell(name, total, since_row_.updates);
    const Standing figures = standing.value_or(Standing{});
    cell("validation_reached_share", figures.reached_share, standing.has_value());
    cell("validation_pitch_travel", figures.pitch_travel, figures.reached_share > 0);
    cell("validation_peak_pitch_rate", figures.peak_pitch_rate, figures.reached_share > 0);
    if (state_.curve.empty()) state_.curve = header + "\n";
    state_.curve += row + "\n";
    since_row_ = {};
  }

  const RunFolder& folder_;
  const Robot& robot_;
  const TrainSettings& settings_;
  Method& method_;
  int threads_;
  Clock::time_point started_ = Clock::now();
  Checkpoint state_;
  std::int64_t first_decisions_;  ///< When this sitting began.
  double first_seconds_;
  Progress progress_;
  Round since_row_;  ///< Its losses are sums over the updates.
  Tally recent_;
};

}  // namespace

Progress train(const Sitting& sitting, Checkpoint from, const ProgressReport& report) {
  return Trainer(sitting, std::move(from)).run(report);
}

}  // namespace grouser
