#include <fmt/core.h>

#include <chrono>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "commands.hpp"
#include "io/log_file.hpp"
#include "io/reflex_results.hpp"
#include "learn/default_reflex.hpp"
#include "reflex/reflex_file.hpp"
#include "reflex/reflexes.hpp"

namespace grouser {
namespace {

/// What the three commands share.
class ReflexCommand : public CliCommand {
 public:
  void declare(Flags& flags) override { flags.add(fields()); }
  int run(const Flags& flags) final {
    given_ = flags.given(fields());
    apply(given_, fields(), "");
    if (logs_.empty()) refuse({"mapping"}, "logs");
    robot_ = load_robot(robot_name_);
    fmt::print("{}", result());
    return 0;
  }

 protected:
  virtual std::vector<Field> own_fields() = 0;
  virtual std::string result() = 0;

  Field mapping_flag() {
    return {"mapping", &mapping_, "a TOML file of the logs' names, units and axes"};
  }
  Field overwrite_flag() { return {"overwrite", &overwrite_, "replace the file if it is there"}; }
  /// Throws if any of these flags was given, since it would have no effect.
  void refuse(std::initializer_list<std::string_view> keys, std::string_view purpose) const {
    for (const Entry& entry : given_) {
      if (std::ranges::contains(keys, entry.key))
        throw InputError("{} is only for {}", entry.place, purpose);
    }
  }
  void check_output(const std::string& path) const {
    std::vector<std::string> inputs = logs_;
    inputs.append_range(std::array{robot_name_, mapping_});
    check_free(path, overwrite_, inputs);
  }
  [[nodiscard]] Log load_log(const std::string& path, std::vector<std::string>& notes) const {
    const LogMapping mapping =
        mapping_.empty() ? LogMapping() : parse_mapping(read_file(mapping_, mebibyte), mapping_);
    return parse_log(read_file(path, 1024 * mebibyte), path, mapping, &notes);
  }
  /// The labelled runs of the logs or, with none, of as much driving as the thesis had.
  [[nodiscard]] RunSplit load_runs() const {
    if (logs_.empty()) return simulate_runs(robot_, seed_);
    std::vector<LabelledRun> runs;
    for (const std::string& path : logs_) {
      std::vector<std::string> notes;
      std::ranges::move(label_log(load_log(path, notes)), std::back_inserter(runs));
      for (const std::string& note : notes) fmt::print(stderr, "{}: {}\n", path, note);
    }
    return split_runs(std::move(runs), Random(seed_));
  }

  Robot robot_;
  std::vector<std::string> logs_;
  std::int64_t seed_ = 0;
  int threads_ = 0;
  bool json_ = false;
  bool overwrite_ = false;

 private:
  std::vector<Field> fields() {
    std::vector<Field> all = own_fields();
    all.insert(all.begin(), robot_flag(robot_name_));
    all.insert(all.end(), {{"seed", &seed_, "of the courses, starts and noise", 0, 1e15},
                           threads_flag(threads_),
                           json_flag(json_)});
    return all;
  }

  std::string robot_name_ = "nubot";
  std::string mapping_;
  std::vector<Entry> given_;
};

class Collect final : public ReflexCommand {
  std::vector<Field> own_fields() override {
    Field course = {"course", &course_, "rough has walls, stairs and slopes to suit the robot"};
    for (const BalanceCourse& known : balance_courses()) course.choices.emplace_back(known.name);
    course.choices.emplace_back("rough");
    return {course,
            {"minutes", &seconds_, "of driving", 0.1, 600, 60},
            {"out", &out_, "the CSV file to write"},
            overwrite_flag()};
  }

  std::string result() override {
    check_output(out_);
    const Log log = collect_log(
        robot_, course_ == "rough" ? nullptr : &find_balance_course(course_), seconds_, seed_);
    write_file(out_, log_to_csv(log));
    const std::vector<LabelledRun> runs = label_log(log);
    const auto falls = std::ranges::count_if(runs, has_fall);
    if (json_)
      return to_text({{"log", out_}, {"rows", log.size()}, {"runs", runs.size()}, {"falls", falls}},
                     2) +
             "\n";
    return fmt::format("wrote {}: {} rows, {} runs, {} falls\n", out_, log.size(), runs.size(),
                       falls);
  }

  std::string course_ = "ideal-stepfield";
  float seconds_ = thesis_log_time;
  std::string out_ = "reflex-log.csv";
};

class Train final : public ReflexCommand {
  void declare(Flags& flags) override {
    flags.add_list("log", logs_, "CSV logs with falls in them; with none, it simulates", false);
    ReflexCommand::declare(flags);
  }

  std::vector<Field> own_fields() override {
    return {
        {.key = "method",
         .target = &method_,
         .help = "distance, the thesis's, if there are logs",
         .choices = {"default", "distance"}},
        mapping_flag(),
        {"out", &out_, "the reflex file to write"},
        overwrite_flag(),
        {"samples", &samples_, "manoeuvres that the default method simulates", 1e3, 1e8},
        {"generations", &search_.generations, "of the search for the distance's weights", 0, 1e5},
        {.key = "response",
         .target = &response_,
         .help = "of the distance method",
         .choices = {"halt", "reverse"}}};
  }

  std::string result() override {
    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [&] {
      return std::chrono::duration<float>(std::chrono::steady_clock::now() - start).count();
    };
    check_output(out_);
    if (method_ == "default" && !logs_.empty())
      throw InputError("the default method learns from the simulator, and reads no logs");
    if (method_ == "distance" || !logs_.empty()) {
      refuse({"samples"}, "the default method");
      const RunSplit runs = load_runs();
      search_.threads = threads_;
      const DistanceModel model = learn_distance(runs, search_, Random(seed_));
      write_file(
          out_,
          reflex_to_json(model, response_ == "halt" ? Response::halt : Response::reverse, robot_));
      return json_ ? classifier_json(model, runs, seconds())
                   : fmt::format("{}\nwrote {}\n", classifier_tables(model, runs), out_);
    }
    refuse({"generations", "response"}, "logs, or --method distance");
    fmt::print(stderr, "{}", reflex_notice(robot_));
    write_file(out_, learn_default_reflex(robot_,
                                          {samples_, static_cast<std::uint64_t>(seed_), threads_}));
    if (json_)
      return to_text({{"method", "default"}, {"samples", samples_}, {"seconds", seconds()}}, 2) +
             "\n";
    return fmt::format("wrote {}: learned from {} manoeuvres in {:.1f} s\n", out_, samples_,
                       seconds());
  }

  std::string method_;
  std::string response_ = "reverse";
  std::string out_ = "reflex.json";
  int samples_ = ReflexSettings().samples;
  GeneticSettings search_;
};

class Eval final : public ReflexCommand {
  void declare(Flags& flags) override {
    flags.add_list("log", logs_, "CSV logs to replay; with none, it runs the trials", false);
    flags.add_list(
        "--reflex", names_,
        "a file, none, default, or velocity- or distance- with halt or reverse; may repeat", false);
    flags.add_list("--course", courses_,
                   "ideal-, hill-, random- or odd-stepfield, or carpet; may repeat", false);
    ReflexCommand::declare(flags);
  }

  std::vector<Field> own_fields() override {
    return {mapping_flag(),
            {"repeats", &trial_.repeats, "of each start configuration", 1, 1e5},
            {"gyro", &gyro_, "give the robot a gyro, which the thesis's lacked"},
            {"steps_per_tick", &trial_.kit.steps_per_tick, "1 is 50 Hz, and 5 is 10 Hz", 1, 5},
            {.key = "split",
             .target = &split_,
             .help = "tune on validation, and keep test for the result",
             .choices = {"test", "validation"}}};
  }

  std::string result() override { return logs_.empty() ? run_trials() : replay_logs(); }

  std::unique_ptr<Reflex> reflex_named(const std::string& name) {
    const Response response = name.ends_with("-halt") ? Response::halt : Response::reverse;
    if (name == "velocity-halt" || name == "velocity-reverse")
      return std::make_unique<ThesisReflex>(response);
    if (name != "distance-halt" && name != "distance-reverse") return make_reflex(name, robot_);
    if (!logs_.empty())
      throw InputError("to replay {}, train it and pass its file as --reflex", name);
    if (!distance_) distance_ = learn_distance_model();
    return std::make_unique<ThesisReflex>(response, *distance_);
  }

  DistanceModel learn_distance_model() {
    try {
      const RunSplit runs = load_runs();
      DistanceModel model = learn_distance(runs, {.threads = threads_}, Random(seed_));
      preface_ = classifier_tables(model, runs) + "\n";
      return model;
    } catch (const InputError&) {
      fmt::print(stderr,
                 "{} hardly falls on the stepfield, so the distance classifier has no examples and "
                 "acts as the velocity one\n",
                 robot_.name);
      return {};
    }
  }

  std::string run_trials() {
    std::vector<CourseTrials> trials;
    trials.reserve(courses_.size());
    for (const std::string& name : courses_) trials.push_back({&find_balance_course(name), {}});
    for (int i = 0; courses_.empty() && i < thesis_course_count; ++i)
      trials.push_back({&balance_courses()[i], {}});
    if (names_.empty())
      names_ = {"none",          "velocity-halt",    "velocity-reverse",
                "distance-halt", "distance-reverse", "default"};
    trial_.seed = seed_;
    trial_.threads = threads_;
    trial_.split = split_ == "test" ? Split::test : Split::validation;
    if (gyro_) trial_.kit.kind = SensorKit::Kind::with_gyro;
    for (const std::string& name : names_) {
      const std::unique_ptr<Reflex> reflex = reflex_named(name);
      for (CourseTrials& course : trials)
        course.entrants.push_back(
            {name, run_balance_trial(robot_, reflex.get(), *course.course, trial_)});
    }
    return json_ ? balance_json(trials) : preface_ + balance_tables(trials);
  }

  std::string replay_logs() {
    constexpr std::string_view trials = "the trials, which take no logs";
    refuse({"repeats", "gyro", "steps_per_tick", "split"}, trials);
    if (!courses_.empty()) throw InputError("--course is only for {}", trials);
    if (names_.empty()) names_ = {"default"};
    std::vector<ReplayedLog> replays;
    for (const std::string& path : logs_) {
      std::vector<std::string> notes;
      const Log log = load_log(path, notes);
      for (const std::string& name : names_) {
        const std::unique_ptr<Reflex> reflex = reflex_named(name);
        replays.push_back(
            {reflex ? replay_log(log, robot_, *reflex) : LogReplay(), path, name, log.front().t});
        replays.back().notes.insert_range(replays.back().notes.begin(), notes);
      }
    }
    return json_ ? firings_json(replays) : firings_table(replays);
  }

  std::vector<std::string> names_;
  std::vector<std::string> courses_;
  std::string split_ = "test";
  bool gyro_ = false;
  BalanceSettings trial_;
  std::optional<DistanceModel> distance_;
  std::string preface_;
};

}  // namespace

std::unique_ptr<CliCommand> make_reflex_collect_command() { return std::make_unique<Collect>(); }
std::unique_ptr<CliCommand> make_reflex_train_command() { return std::make_unique<Train>(); }
std::unique_ptr<CliCommand> make_reflex_eval_command() { return std::make_unique<Eval>(); }

}  // namespace grouser
