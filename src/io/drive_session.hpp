// What every way to drive a robot sets up: its runtime, and the record.
#pragma once

#include "io/recorder.hpp"
#include "runtime/runtime.hpp"

namespace grouser {

struct DriveSettings {
  std::string robot;
  /// As for `make_controller`, or "manual". Empty is the robot's own policy, or manual if none.
  std::string controller = {};
  /// A file, "default" or "none". Empty is the one beside the policy, or else the robot's own.
  std::string reflex = {};
  /// A folder, or "none". Empty is the user's state folder.
  std::string record = {};
  int record_limit_mb = 1000;

  /// All but the controller, which is a bare word on the command line.
  std::vector<Field> fields();
};

/// Takes a sentence for the user. It may be called on any thread.
using Notify = std::function<void(const std::string&)>;
void notify_on_stderr(const std::string& sentence);

/// What an empty controller and an empty reflex of `DriveSettings` stand for.
std::string own_controller(const Robot& robot, const Notify& notify = notify_on_stderr);
std::string reflex_beside(const std::string& controller);

/// A runtime whose every tick is recorded.
class DriveSession {
 public:
  /// Throws InputError.
  explicit DriveSession(const DriveSettings& settings, const Notify& notify = notify_on_stderr);
  /// For a robot that is already loaded. `settings.robot` is not read.
  DriveSession(const Robot& robot, const DriveSettings& settings,
               const Notify& notify = notify_on_stderr);

  /// Never waits for the disk.
  [[nodiscard]] Decision tick(Seconds now, const Inputs& inputs);

  [[nodiscard]] const Robot& robot() const { return runtime_.robot(); }
  /// As `Runtime::get_error`.
  [[nodiscard]] std::string_view get_error() const { return runtime_.get_error(); }
  /// Of the record's first part. Empty if nothing is recorded.
  [[nodiscard]] std::filesystem::path record_path() const;

 private:
  Runtime runtime_;
  std::optional<Recorder> recorder_;
};

}  // namespace grouser
