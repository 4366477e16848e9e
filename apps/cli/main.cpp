#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "commands.hpp"

namespace grouser {
namespace {

constexpr int bad_input = 2;

std::string flag_of(const Field& field) {
  std::string name = "--" + field.key;
  std::ranges::replace_if(name, [](char letter) { return letter == '.' || letter == '_'; }, '-');
  return name;
}

int run(int count, char** arguments) {
  CLI::App app("Shared autonomy for tracked rescue robots", "grouser");
  app.set_version_flag("--version", GROUSER_VERSION);
  app.require_subcommand(1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<CliCommand>>> commands;
  const auto add = [&](CLI::App& parent, const char* name, const char* help,
                       std::unique_ptr<CliCommand> command) {
    Flags flags(
        *commands.emplace_back(parent.add_subcommand(name, help), std::move(command)).first);
    commands.back().second->declare(flags);
  };
  add(app, "train", "Train a flipper policy", make_train_command());
  add(app, "eval", "Compare controllers on courses", make_eval_command());
  add(app, "drive", "Drive a robot, or replay the record of a drive", make_drive_command());
  add(app, "check", "Check a ROS 2 robot's wiring; only --stop-test commands it",
      make_check_command());
  add(app, "play", "Drive the simulated robot in a browser", make_play_command());
  add(app, "export", "Write a policy as ONNX", make_export_command());

  CLI::App& import = *app.add_subcommand("import", "Bring your own robot or terrain");
  import.require_subcommand(1);
  add(import, "robot", "Make a robot file from URDF or SDF", make_import_robot_command());
  add(import, "course", "Cut a course from a mesh, cloud or map", make_import_course_command());

  CLI::App& reflex = *app.add_subcommand("reflex", "Learn and try the balance reflex");
  reflex.require_subcommand(1);
  add(reflex, "collect", "Record simulated driving as a CSV log", make_reflex_collect_command());
  add(reflex, "train", "Learn a reflex from logs or from simulation", make_reflex_train_command());
  add(reflex, "eval", "Run the balance trials, or replay logs", make_reflex_eval_command());

  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    if (count == 1) fmt::print(stderr, "{}", app.help());
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  for (const auto& [parsed, command] : commands) {
    if (parsed->parsed()) return command->run(Flags(*parsed));
  }
  return bad_input;
}

}  // namespace

void Flags::add(const std::vector<Field>& fields, const std::string& group) {
  for (const Field& field : fields) {
    CLI::Option* option = nullptr;
    if (std::holds_alternative<bool*>(field.target)) {
      option = command_->add_flag(flag_of(field))->description(field.help);
    } else {
      const bool text = std::holds_alternative<std::string*>(field.target);
      const std::string kind = field.choices.empty()
                                   ? (text ? "TEXT" : "NUMBER")
                                   : fmt::to_string(fmt::join(field.choices, "|"));
      option = command_->add_option(flag_of(field))
                   ->description(field.help)
                   ->type_name(kind)
                   ->default_str(field.text());
    }
    option->group(group)->required(field.required);
  }
}

void Flags::add_list(const std::string& name, std::vector<std::string>& words,
                     const std::string& help, bool required) {
  command_->add_option(name, words, help)
      ->required(required)
      ->allow_extra_args(!name.starts_with("--"));
}

std::vector<Entry> Flags::given(std::span<const Field> fields) const {
  std::vector<Entry> entries;
  for (const Field& field : fields) {
    const CLI::Option* option = command_->get_option_no_throw(flag_of(field));
    if (option != nullptr && option->count() > 0)
      entries.push_back({field.key, option->results().back(), flag_of(field)});
  }
  return entries;
}

}  // namespace grouser

int main(int count, char** arguments) {
  try {
    return grouser::run(count, arguments);
  } catch (const grouser::InputError& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return grouser::bad_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
