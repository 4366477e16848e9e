#include "learn/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <ranges>
#include <regex>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

constexpr int checkpoint_version = 1;
constexpr std::size_t max_checkpoint_bytes = 512 * mebibyte;
constexpr const char* settings_file = "settings.toml";
constexpr const char* robot_file = "trained-robot.toml";
constexpr const char* checkpoint_file = "checkpoint.json";
constexpr const char* curve_file = "curve.csv";
constexpr const char* policy_file = "policy.json";
constexpr const char* reflex_file = "reflex.json";
constexpr const char* policies_folder = "checkpoints";

/// A checkpoint's parts and their places in its file, once for writing and reading them.
void visit_parts(auto& checkpoint, auto visit) {
  visit("/decisions", checkpoint.decisions);
  visit("/updates", checkpoint.updates);
  visit("/episodes", checkpoint.episodes);
  visit("/seconds", checkpoint.seconds);
  visit("/best/decisions", checkpoint.best.decisions);
  visit("/best/reached_share", checkpoint.best.reached_share);
  visit("/best/pitch_travel", checkpoint.best.pitch_travel);
  visit("/best/peak_pitch_rate", checkpoint.best.peak_pitch_rate);
  visit("/curve", checkpoint.curve);
  visit("/best_policy", checkpoint.best_policy);
  visit("/snapshot", checkpoint.snapshot);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw InputError("cannot make the folder {}: {}", path.string(), error.message());
}

fs::path course_path(const fs::path& folder, std::size_t index) {
  return folder / fmt::format("trained-course-{}.csv", index + 1);
}

std::vector<std::string> course_paths(const fs::path& folder) {
  std::vector<std::string> paths;
  while (is_present(course_path(folder, paths.size())))
    paths.push_back(course_path(folder, paths.size()));
  return paths;
}

/// The entries of `directory` whose names match `pattern`, in ascending order of their numbers.
std::vector<fs::path> list_numbered_files(const fs::path& directory, const char* pattern) {
  const std::regex name_pattern(pattern);
  std::vector<fs::path> files;
  for (std::error_code ignored; const auto& entry : fs::directory_iterator(directory, ignored)) {
    if (std::regex_match(entry.path().filename().string(), name_pattern)) files.push_back(entry);
  }
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return std::pair(file.native().size(), file); });
  return files;
}

/// The files in `directory` that have the name of a run's file. They are in an order in which any
/// prefix of the list is a state that training can resume from.
std::vector<fs::path> list_run_files(const fs::path& directory) {
  std::vector<fs::path> files = list_numbered_files(directory, R"(trained-course-[1-9]\d*\.csv)");
  for (const char* name : {robot_file, settings_file, checkpoint_file})
    files.push_back(directory / name);
  files.append_range(list_numbered_files(directory / policies_folder, R"(\d{12}\.json)"));
  for (const char* name : {curve_file, reflex_file, policy_file}) files.push_back(directory / name);
  std::erase_if(files, [](const fs::path& file) {
    std::error_code ignored;
    return !fs::exists(fs::symlink_status(file, ignored));
  });
  return files;
}

/// The values in the directory's settings file, by key. Empty if it is missing or not TOML.
std::map<std::string, std::string> read_saved_settings(const fs::path& directory) {
  try {
    std::map<std::string, std::string> values;
    for (const Entry& entry : parse_toml(read_file(directory / settings_file, mebibyte), ""))
      values[entry.key] = entry.value;
    return values;
  } catch (const InputError&) {
    return {};
  }
}

/// Whether the run in `directory` wrote `file`, which is one of `list_run_files(directory)`.
bool is_written_by_run(const fs::path& file, const fs::path& directory) {
  const std::string name = file.filename();
  if (name == settings_file || name == robot_file) return true;
  if (name.starts_with("trained-course-"))
    return std::ranges::contains(course_paths(directory), file.string());
  if (name == reflex_file && read_saved_settings(directory)["reflex_samples"] == "0") return false;
  return is_present(directory / checkpoint_file);  // The other files are written after it.
}

std::string format_settings(TrainSettings settings) {
  settings.steps = settings.total_steps();
  return to_toml(settings.fields());
}

/// The paths and contents of the files that a run starts with, in the order of writing.
std::vector<std::pair<fs::path, std::string>> make_initial_files(const fs::path& directory,
                                                                 Robot robot,
                                                                 const TrainSettings& settings) {
  std::vector<std::pair<fs::path, std::string>> files;
  files.reserve(settings.courses.size() + 2);
  for (const CourseText& course : settings.courses)
    files.emplace_back(course_path(directory, files.size()), course.csv);
  files.emplace_back(directory / robot_file, to_toml(robot.fields()));
  files.emplace_back(directory / settings_file, format_settings(settings));
  return files;
}

}  // namespace

Checkpoint parse_checkpoint(std::string_view json, const std::string& source) {
  try {
    const auto document = parse_json<Json>(json, 2);
    if (document.at("version") != checkpoint_version) {
      throw InputError("the format version is {:.20}, and this Grouser reads version {}",
                       document.at("version").dump(), checkpoint_version);
    }
    Checkpoint checkpoint;
    visit_parts(checkpoint, [&]<class Part>(const char* place, Part& part) {
      const Json& value = document.at(Json::json_pointer(place));
      if (std::integral<Part> && (!value.is_number_unsigned() || value > 1e13))
        throw InputError("{} is not a count", place + 1);
      value.get_to(part);
    });
    return checkpoint;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: not a whole checkpoint: {}", source, reason_of(error));
  } catch (const InputError& error) {
    throw InputError("{}: {}", source, error.what());
  }
}

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  make_folder(path_);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) throw InputError("cannot open {}: {}", path_.string(), std::strerror(errno));
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw InputError("another grouser is training in {}", path_.string());
  }
}

RunFolder::~RunFolder() { close(lock_); }

bool RunFolder::has_run() const {
  if (!is_present(path_ / settings_file) || !is_present(path_ / robot_file)) return false;
  if (is_present(path_ / checkpoint_file)) return true;
  // `begin` writes every key, and a user's own settings.toml has only the ones that it changes.
  constexpr std::array keys = {"format",         "method",       "seed",
                               "steps",          "validations",  "validation_episodes",
                               "reflex_samples", "course_share", "d3qn.end_reward"};
  const auto values = read_saved_settings(path_);
  return std::ranges::all_of(keys, [&](const char* key) { return values.contains(key); });
}

void RunFolder::check_replaceable(const Robot& robot, const TrainSettings& settings,
                                  std::span<const std::string> inputs) const {
  const std::vector<fs::path> files = list_run_files(path_);
  for (const fs::path& file : files) check_free(file, true, inputs);
  const bool holds_run = has_run();
  const auto initial_files = make_initial_files(path_, robot, settings);
  for (const fs::path& file : files) {
    if (holds_run && is_written_by_run(file, path_)) continue;
    // A kill during `begin` leaves such files without a run.
    const auto is_identical = [&](const auto& initial_file) {
      const auto& [path, contents] = initial_file;
      std::error_code ignored;
      return path == file && fs::file_size(file, ignored) == contents.size() &&
             read_file(file, contents.size()) == contents;
    };
    if (std::ranges::any_of(initial_files, is_identical)) continue;
    throw InputError(
        "{} belongs to no run, and training would replace it: move it, or give another --out",
        file.string());
  }
}

void RunFolder::clear() const {
  for (const fs::path& file : list_run_files(path_) | std::views::reverse) fs::remove(file);
}

void RunFolder::remove() const {
  fs::remove(path_ / settings_file);  // First, so that a kill leaves nothing that would resume.
  clear();
  std::error_code not_empty;
  fs::remove(path_ / policies_folder, not_empty);
  fs::remove(path_, not_empty);
}

void RunFolder::copy_run_from(const RunFolder& source) const {
  for (const fs::path& file : list_run_files(path_) | std::views::reverse) {
    if (!is_present(source.path_ / file.lexically_relative(path_))) fs::remove(file);
  }
  make_folder(path_ / policies_folder);
  for (const fs::path& file : list_run_files(source.path_)) {
    write_file(path_ / file.lexically_relative(source.path_),
               read_file(file, max_checkpoint_bytes));
  }
}

void RunFolder::begin(const Robot& robot, const TrainSettings& settings) const {
  for (const auto& [path, contents] : make_initial_files(path_, robot, settings))
    write_file(path, contents);
}

void RunFolder::save_settings(const TrainSettings& settings,
                              std::span<const std::string> inputs) const {
  check_free(path_ / settings_file, true, inputs);
  write_file(path_ / settings_file, format_settings(settings));
}

Robot RunFolder::robot() const { return load_robot(path_ / robot_file); }

TrainSettings RunFolder::settings() const {
  const std::string source = path_ / settings_file;
  TrainSettings settings;
  apply(parse_toml(read_file(source, mebibyte), source), settings.fields(), source);
  settings.courses = read_course_texts(course_paths(path_));
  return settings;
}

void RunFolder::save(const Checkpoint& checkpoint) const {
  Json document = {{"version", checkpoint_version}};
  visit_parts(checkpoint, [&](const char* place, const auto& part) {
    document[Json::json_pointer(place)] = part;
  });
  write_file(path_ / checkpoint_file, document.dump());
  write_file(path_ / curve_file, checkpoint.curve);
  write_file(policy_path(), checkpoint.best_policy);
}

void RunFolder::keep_policy(std::int64_t decisions, const std::string& json) const {
  make_folder(path_ / policies_folder);
  write_file(path_ / policies_folder / fmt::format("{:012}.json", decisions), json);
}

bool RunFolder::has_reflex() const { return is_present(path_ / reflex_file); }

void RunFolder::save_reflex(const std::string& json) const {
  write_file(path_ / reflex_file, json);
}

std::optional<Checkpoint> RunFolder::checkpoint() const {
  const fs::path file = path_ / checkpoint_file;
  if (!is_present(file)) return std::nullopt;
  return parse_checkpoint(read_file(file, max_checkpoint_bytes), file);
}

fs::path RunFolder::policy_path() const { return path_ / policy_file; }

}  // namespace grouser
