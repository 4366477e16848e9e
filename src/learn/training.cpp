#include "learn/training.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "control/controllers.hpp"

namespace grouser {
namespace {

constexpr const char* staging_directory_name = ".grouser-replacement";

/// The first free runs/ROBOT-METHOD-N, or to resume, the last one in use.
std::string default_folder(const Robot& robot, const TrainingRequest& request) {
  std::string name = robot.name.substr(0, 60);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  const auto path = [&](int number) {
    return fmt::format("runs/{}-{}-{}", name, request.settings.method, number);
  };
  int number = 1;
  while (is_present(path(number))) ++number;
  return path(request.resume ? std::max(number - 1, 1) : number);
}

/// Throws if two lists of fields differ, other than in `steps`.
void require_same(const std::vector<Field>& saved, const std::vector<Field>& given,
                  const RunFolder& folder) {
  for (std::size_t i = 0; i < std::max(saved.size(), given.size()); ++i) {
    if (i >= saved.size() || i >= given.size()) {
      throw InputError("the run in {} is for a robot with other flippers", folder.path().string());
    }
    if (saved[i].key == "steps" || saved[i].text() == given[i].text()) continue;
    throw InputError("the run in {} has {} = {}, not {}; only --steps can change on resuming",
                     folder.path().string(), saved[i].key, saved[i].text(), given[i].text());
  }
}

/// Those of the settings file, and after them those that override it.
std::vector<Entry> settings_among(std::span<const Entry> given, TrainingRequest& request) {
  const std::string& file = request.settings_file;
  std::vector<Entry> entries;
  if (!file.empty()) entries = parse_toml(read_file(file, mebibyte), file);
  const std::vector<Field> fields = request.settings.fields();
  std::ranges::copy_if(given, std::back_inserter(entries), [&](const Entry& entry) {
    return std::ranges::contains(fields, entry.key, &Field::key);
  });
  return entries;
}

}  // namespace

std::vector<Field> TrainingRequest::own_fields() {
  return {{"robot", &robot, "a built-in robot's name, or a TOML file"},
          {"out", &out, "the run's folder; by default a new one under runs/"},
          {"settings", &settings_file, "a TOML file of settings, which flags override"},
          {"resume", &resume, "go on with the run in the folder, if there is one"},
          {"overwrite", &overwrite, "replace the run in the folder once this one has finished"},
          {"threads", &threads, "0 is one for each core", 0, 1024}};
}

std::vector<Field> TrainingRequest::fields() {
  std::vector<Field> fields = own_fields();
  std::ranges::copy_if(settings.fields(), std::back_inserter(fields),
                       [](const Field& field) { return field.key != "format"; });
  return fields;
}

bool is_too_short(const Progress& end, const TrainSettings& settings) {
  constexpr float min_reached_fraction = 0.95;
  const std::int64_t default_steps = settings.get_default_steps();
  return end.decisions < default_steps / 10 ||
         (end.decisions < default_steps &&
          end.best.value_or(Standing{}).reached_share < min_reached_fraction);
}

Training::Training(std::span<const Entry> given, std::span<const std::string> courses) {
  apply(given, request_.fields(), "");
  const std::vector<Entry> settings = settings_among(given, request_);
  apply(settings, request_.settings.fields(), request_.settings_file);
  if (request_.resume && request_.overwrite)
    throw InputError("--resume and --overwrite contradict each other");
  if (request_.overwrite && request_.out.empty())
    throw InputError("--overwrite needs --out, to say which run");
  robot_ = load_robot(request_.robot);
  request_.settings.courses = read_course_texts(courses);
  input_paths_ = {request_.robot, request_.settings_file};
  input_paths_.append_range(courses);

  const std::string path = request_.out.empty() ? default_folder(robot_, request_) : request_.out;
  if (is_present(path)) folder_.emplace(path);
  if (folder_ && is_present(folder_->path() / staging_directory_name))
    staging_.emplace(folder_->path() / staging_directory_name);
  // A kill while it was being created or removed leaves one without a run.
  if (staging_ && !staging_->has_run()) remove_staging_directory();
  resumes_ = request_.resume && has_run();
  if (resumes_) {
    reopen(settings, std::ranges::contains(given, "robot", &Entry::key));
  } else {
    begin(path);
  }
}

void Training::begin(const std::filesystem::path& path) {
  // What the method refuses must leave no folder behind, and cost no earlier run.
  method_ = make_method(robot_, request_.settings, checkpoint_);
  if (!folder_) folder_.emplace(path);
  if (has_run() && !request_.overwrite) {
    throw InputError(
        "{} already holds a run: add --resume to go on with it or --overwrite to replace it",
        path.string());
  }
  check_replaceable(*folder_);
  if (staging_) {
    check_replaceable(*staging_);
    remove_staging_directory();
  }
  if (is_present(folder_->policy_path())) {
    staging_.emplace(path / staging_directory_name);
  } else {
    folder_->clear();
  }
  get_active_directory().begin(robot_, request_.settings);
}

bool Training::has_run() const { return staging_ || (folder_ && folder_->has_run()); }

void Training::check_replaceable(const RunFolder& directory) const {
  directory.check_replaceable(robot_, request_.settings, input_paths_);
}

void Training::remove_staging_directory() {
  staging_->remove();
  staging_.reset();
}

void Training::reopen(std::span<const Entry> settings, bool robot_given) {
  const RunFolder& directory = get_active_directory();
  TrainSettings saved = directory.settings();
  const std::vector<CourseText>& courses = request_.settings.courses;
  if (!courses.empty() &&
      !std::ranges::equal(courses, saved.courses, {}, &CourseText::csv, &CourseText::csv)) {
    throw InputError("the run in {} has other courses; leave out --course to go on with those",
                     directory.path().string());
  }
  TrainSettings& requested = request_.settings = saved;
  apply(settings, requested.fields(), "");
  require_same(saved.fields(), requested.fields(), directory);
  Robot saved_robot = directory.robot();
  if (robot_given) require_same(saved_robot.physical_fields(), robot_.physical_fields(), directory);
  robot_ = saved_robot;

  checkpoint_ = directory.checkpoint().value_or(Checkpoint{});
  if (staging_) check_replaceable(*folder_);
  // Without a checkpoint the run starts again, which would replace a policy that is there.
  if (checkpoint_.snapshot.empty()) directory.check_replaceable(robot_, requested, {});
  method_ = make_method(robot_, requested, checkpoint_);
  if (requested.steps != saved.steps) directory.save_settings(requested, input_paths_);
}

Progress Training::run(const ProgressReport& report) {
  const Progress end =
      train({get_active_directory(), robot_, request_.settings, *method_, request_.threads},
            std::move(checkpoint_), report);
  if (!end.finished()) return end;
  if (staging_) {
    check_replaceable(*folder_);  // The user may have added files since the run began.
    folder_->copy_run_from(*staging_);
    remove_staging_directory();
  }
  limits_ =
      measure_limits(robot_, *make_controller(folder_->policy_path(), robot_), request_.threads);
  return end;
}

std::string Training::result_json(const Progress& end) const {
  const Standing best = end.best.value_or(Standing{});
  const Json result = {{"decisions", end.decisions},
                       {"updates", end.updates},
                       {"seconds", end.seconds},
                       {"finished", end.finished()},
                       {"too_short", is_too_short(end, request_.settings)},
                       {"policy", get_active_directory().policy_path().string()},
                       {"validation",
                        {{"decisions", best.decisions},
                         {"reached_share", best.reached_share},
                         {"pitch_travel", best.pitch_travel},
                         {"peak_pitch_rate", best.peak_pitch_rate}}},
                       {"limits", limits_.empty() ? Json() : convert_limits_to_json(limits_)}};
  return to_text(result, 2) + "\n";
}

}  // namespace grouser
