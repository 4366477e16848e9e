// The files of a training run. docs/training.md lists them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "learn/train_settings.hpp"

namespace grouser {

/// A checkpoint's standing on the validation set.
struct Standing {
  std::int64_t decisions = 0;
  float reached_share = 0;
  float pitch_travel = 0;
  float peak_pitch_rate = 0;

  /// Lower is better. One failure in a hundred outweighs half a radian of pitching.
  [[nodiscard]] float cost() const {
    return 50 * (1 - reached_share) + pitch_travel + peak_pitch_rate;
  }
};

/// All that a run needs to go on. It is one file, so that a kill cannot leave it out of step with
/// itself; the curve and the best policy are copied out of it.
struct Checkpoint {
  std::int64_t decisions = 0;
  std::int64_t updates = 0;
  std::int64_t episodes = 0;
  double seconds = 0;
  std::vector<float> snapshot;
  std::string curve;  ///< As CSV.
  Standing best;
  std::string best_policy;  ///< As JSON.
};

/// Throws InputError.
Checkpoint parse_checkpoint(std::string_view json, const std::string& source);

/// Every operation throws InputError if the disk fails it, and leaves each file whole.
class RunFolder {
 public:
  /// Makes the folder, and holds it against other trainers until destroyed.
  explicit RunFolder(std::filesystem::path path);
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Whether `begin` has been completed in it.
  [[nodiscard]] bool has_run() const;
  /// Throws unless every file that a run would replace or remove here is none of `inputs`, and was
  /// either written by the run in this directory or is identical to what `begin` would write.
  void check_replaceable(const Robot& robot, const TrainSettings& settings,
                         std::span<const std::string> inputs) const;
  /// Removes the files of a run, and no others.
  void clear() const;
  /// As `clear`, and then removes the directory if it is empty.
  void remove() const;
  /// Replaces this run with a copy of `source`'s. `policy.json` exists throughout, and the call can
  /// be repeated after a kill.
  void copy_run_from(const RunFolder& source) const;

  void begin(const Robot& robot, const TrainSettings& settings) const;
  /// Rewrites `settings.toml`. Throws if that is one of `inputs`.
  void save_settings(const TrainSettings& settings, std::span<const std::string> inputs) const;
  [[nodiscard]] Robot robot() const;
  [[nodiscard]] TrainSettings settings() const;

  void save(const Checkpoint& checkpoint) const;
  void keep_policy(std::int64_t decisions, const std::string& json) const;
  [[nodiscard]] bool has_reflex() const;
  void save_reflex(const std::string& json) const;
  [[nodiscard]] std::optional<Checkpoint> checkpoint() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path policy_path() const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace grouser
