#include <fmt/core.h>

#include <cstdio>

#include "commands.hpp"
#include "view/report.hpp"

namespace grouser {
namespace {

class EvalCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    flags.add_list("controller", settings_.controllers,
                   "a policy file, default, fixed, fixed:FRONT,REAR, geometric or planner", true);
    flags.add_list(
        "--course", settings_.courses,
        "a built-in name, a CSV file or, for Gazebo, a mesh; may repeat; by default paper", false);
    flags.add(fields());
  }

  int run(const Flags& flags) override {
    apply(flags.given(fields()), fields(), "");
    const Evaluation evaluation(settings_);
    files_.check_paths(evaluation);

    fmt::print(stderr, "{}", evaluation.notes());
    const std::vector<ResultRow> rows = evaluation.run();
    fmt::print("{}",
               json_ || each_episode_ ? results_json(rows, each_episode_) : results_table(rows));
    std::fflush(stdout);
    files_.write_files(evaluation, rows);
    if (!files_.animation.empty())
      fmt::print(stderr, "Open the animation in a browser: {}\n", files_.animation);
    if (!files_.report.empty())
      fmt::print(stderr, "Open the report in a browser: {}\n", files_.report);
    return 0;
  }

 private:
  std::vector<Field> fields() {
    std::vector<Field> fields = settings_.fields();
    fields.push_back(json_flag(json_));
    fields.push_back({"each_episode", &each_episode_, "print JSON that also lists every episode"});
    fields.append_range(files_.fields());
    return fields;
  }

  EvaluationSettings settings_;
  ReportFiles files_;
  bool json_ = false;
  bool each_episode_ = false;
};

}  // namespace

std::unique_ptr<CliCommand> make_eval_command() { return std::make_unique<EvalCommand>(); }

}  // namespace grouser
