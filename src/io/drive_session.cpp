#include "io/drive_session.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include "base/embedded.hpp"
#include "control/controllers.hpp"
#include "io/record.hpp"
#include "reflex/reflexes.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

/// Where the XDG Base Directory Specification puts a program's logs.
fs::path default_record_folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const fs::path base = state != nullptr && *state == '/'
                            ? state
                            : fs::path(home != nullptr ? home : ".") / ".local/state";
  return base / "grouser/records";
}

/// Differs between any two drives, even those of one process within one second.
std::string new_record_name() {
  static std::atomic<int> drives = 0;
  const int earlier = drives++;
  return fmt::format("{:%Y%m%d-%H%M%S}-{}{}", fmt::gmtime(std::time(nullptr)), getpid(),
                     earlier == 0 ? "" : fmt::format("-{}", earlier + 1));
}

Runtime make_runtime(const Robot& robot, const DriveSettings& settings, const Notify& notify) {
  const std::string name =
      settings.controller.empty() ? own_controller(robot, notify) : settings.controller;
  return {robot, name == "manual" ? nullptr : make_controller(name, robot),
          make_reflex(settings.reflex.empty() ? reflex_beside(name) : settings.reflex, robot)};
}

}  // namespace

std::string own_controller(const Robot& robot, const Notify& notify) {
  if (std::ranges::contains(built_in_policies(), robot.name, &EmbeddedFile::name)) return "default";
  notify("No policy is shipped for this robot, so its flippers stay manual.");
  return "manual";
}

std::string reflex_beside(const std::string& controller) {
  const fs::path beside = fs::path(controller).replace_filename("reflex.json");
  std::error_code ignored;
  return fs::is_regular_file(controller, ignored) && fs::exists(beside, ignored) ? beside.string()
                                                                                 : "default";
}

std::vector<Field> DriveSettings::fields() {
  return {
      {"robot", &robot, "a built-in robot's name, or a TOML file", 0, 0, 1, true},
      {"reflex", &reflex,
       "a file, default or none; by default the one beside the policy, or else the robot's own"},
      {"record", &record,
       "the folder for records, or none; by default ~/.local/state/grouser/records"},
      {"record_limit_mb", &record_limit_mb, "the most that records take in that folder", 1, 1e6}};
}

void notify_on_stderr(const std::string& sentence) {
  // Unlike fmt::print, this does not throw when the terminal has gone.
  std::fprintf(stderr, "%s\n", sentence.c_str());
}

DriveSession::DriveSession(const DriveSettings& settings, const Notify& notify)
    : DriveSession(load_robot(settings.robot), settings, notify) {}

DriveSession::DriveSession(const Robot& robot, const DriveSettings& settings, const Notify& notify)
    : runtime_(make_runtime(robot, settings, notify)) {
  if (settings.record == "none") return;
  recorder_.emplace(settings.record.empty() ? default_record_folder() : fs::path(settings.record),
                    new_record_name(), settings.record_limit_mb * std::uintmax_t{1'000'000},
                    [notify](const std::string& problem) {
                      notify(fmt::format("warning: {}; driving goes on", problem));
                    });
  notify(fmt::format("Recording to {}", record_path().string()));
}

Decision DriveSession::tick(Seconds now, const Inputs& inputs) {
  const Decision decision = runtime_.tick(now, inputs);
  if (recorder_) recorder_->add(record_row(now, inputs, decision));
  return decision;
}

fs::path DriveSession::record_path() const {
  return recorder_ ? recorder_->path_of(1) : fs::path();
}

}  // namespace grouser
