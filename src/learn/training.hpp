// A training run, as the program and the Python package ask for it.
#pragma once

#include "learn/measured_limits.hpp"
#include "learn/trainer.hpp"

namespace grouser {

/// What to train and where, in the user's words.
struct TrainingRequest {
  std::string robot = "nubot";
  std::string out;
  std::string settings_file;
  bool resume = false;
  bool overwrite = false;
  int threads = 0;
  TrainSettings settings;

  /// Those that are not saved with the run.
  std::vector<Field> own_fields();
  /// Those, and the settings.
  std::vector<Field> fields();
};

/// Whether a run that ended at `end` was too short: under a tenth of its method's default steps, or
/// under the default and failing more than 5% of the validation episodes.
bool is_too_short(const Progress& end, const TrainSettings& settings);

/// Holds a run's folder against other trainers until destroyed. A run that overwrites another is
/// trained in a staging subdirectory, and replaces the old run only when it has finished.
class Training {
 public:
  /// Begins a run or reopens one. `given` is what the user said for any of the request's fields,
  /// and `courses` are the paths of CSV files to train on too.
  /// Throws InputError, and then has changed no run.
  explicit Training(std::span<const Entry> given, std::span<const std::string> courses = {});

  /// As `train`, and for a finished run, measures its limits. Once only.
  Progress run(const ProgressReport& report);

  [[nodiscard]] const Robot& robot() const { return robot_; }
  [[nodiscard]] const TrainSettings& settings() const { return request_.settings; }
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] const RunFolder& get_output_directory() const { return *folder_; }
  /// Whether the output directory still holds the run that this one will replace.
  [[nodiscard]] bool is_staged() const { return staging_.has_value(); }
  /// Where this run's files are now.
  [[nodiscard]] const RunFolder& get_active_directory() const {
    return staging_ ? *staging_ : *folder_;
  }
  /// Of the best policy. Empty until `run` has finished the run.
  [[nodiscard]] const std::vector<MeasuredLimit>& get_limits() const { return limits_; }

  /// docs/training.md lists its keys.
  [[nodiscard]] std::string result_json(const Progress& end) const;

 private:
  void begin(const std::filesystem::path& path);
  void reopen(std::span<const Entry> settings, bool robot_given);
  [[nodiscard]] bool has_run() const;
  void check_replaceable(const RunFolder& directory) const;
  void remove_staging_directory();

  TrainingRequest request_;
  Robot robot_;
  std::vector<std::string> input_paths_;
  std::optional<RunFolder> folder_;
  std::optional<RunFolder> staging_;
  std::vector<MeasuredLimit> limits_;
  Checkpoint checkpoint_;
  std::unique_ptr<Method> method_;
  bool resumes_ = false;
};

}  // namespace grouser
