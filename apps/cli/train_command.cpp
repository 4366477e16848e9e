#include <fmt/core.h>

#include "commands.hpp"
#include "learn/training.hpp"
#include "progress_bar.hpp"
#include "stop_signals.hpp"

namespace grouser {
namespace {

/// `argument` as one word of a POSIX shell.
std::string quote_argument(const std::string& argument) {
  const auto is_literal = [](unsigned char character) {
    return std::isalnum(character) != 0 || std::string_view("._/-").contains(character);
  };
  if (std::ranges::all_of(argument, is_literal)) return argument;
  std::string quoted = "'";
  for (const char character : argument)
    quoted += character == '\'' ? R"('\'')" : std::string(1, character);
  return quoted + "'";
}

void print_summary(const Progress& end, const Training& training) {
  const std::string output_directory = training.get_output_directory().path();
  fmt::print(stderr,
             "{} after {:.0f} s. {} reached {:.1f}% of the validation courses, which are limited "
             "to this robot's size and strength.\n",
             end.finished() ? "Done" : "Stopped and saved", end.seconds,
             training.get_active_directory().policy_path().string(),
             100 * end.best.value_or(Standing{}).reached_share);
  if (!end.finished()) {
    if (training.is_staged())
      fmt::print(stderr, "The previous run in {} is unchanged.\n", output_directory);
    fmt::print(stderr, "To go on: grouser train --resume --out {}\n",
               quote_argument(output_directory));
    return;
  }
  fmt::print(stderr, "{}", format_limits(training.get_limits(), training.robot()));
  if (!is_too_short(end, training.settings())) return;
  fmt::print(stderr,
             "This run was too short: {0} decisions, and the default for {1} is {2}.\n"
             "To extend it: grouser train --resume --out {3} --steps {2}\n",
             end.decisions, training.settings().method, training.settings().get_default_steps(),
             quote_argument(output_directory));
}

class TrainCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    for (const Field& field : defaults_.fields()) {
      const std::size_t dot = field.key.find('.');
      flags.add({field},
                dot == std::string::npos ? "Options" : "Settings of " + field.key.substr(0, dot));
    }
    flags.add_list("--course", courses_, "a CSV file of your own to train on too; may repeat",
                   false);
    flags.add(own_fields());
  }

  int run(const Flags& flags) override {
    apply(flags.given(own_fields()), own_fields(), "");
    catch_stop_signals();
    Training training(flags.given(defaults_.fields()), courses_);
    fmt::print(stderr, "{} {} with {} in {}\n", training.resumes() ? "Resuming" : "Training",
               training.robot().name, training.settings().method,
               training.get_active_directory().path().string());
    if (training.is_staged()) {
      fmt::print(stderr, "It replaces the run in {} when it finishes.\n",
                 training.get_output_directory().path().string());
    }
    if (training.settings().reflex_samples > 0)
      fmt::print(stderr, "{}", reflex_notice(training.robot()));
    const Progress end = [&] {
      ProgressBar bar;
      return training.run([&](const Progress& progress) {
        bar.show(progress);
        return stop_signal == 0;
      });
    }();
    print_summary(end, training);
    if (json_) fmt::print("{}", training.result_json(end));
    return end.finished() ? 0 : 128 + stop_signal;
  }

 private:
  std::vector<Field> own_fields() { return {json_flag(json_)}; }

  TrainingRequest defaults_;
  std::vector<std::string> courses_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<CliCommand> make_train_command() { return std::make_unique<TrainCommand>(); }

}  // namespace grouser
