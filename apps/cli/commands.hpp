// Each command of the program. They translate between flags, text and the library.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace CLI {
class App;
}

namespace grouser {

/// A command's flags, declared as fields. This keeps CLI11, which is slow to compile, in one file.
class Flags {
 public:
  explicit Flags(CLI::App& command) : command_(&command) {}

  /// Adds `--key VALUE`, with dots and underscores as dashes, or a bare `--key` for a bool.
  void add(const std::vector<Field>& fields, const std::string& group = "Options");
  /// Adds words that may repeat: `--name` before each, or else positional.
  void add_list(const std::string& name, std::vector<std::string>& words, const std::string& help,
                bool required);

  /// What was given for any of `fields`, placed at its flag. Follows parsing.
  [[nodiscard]] std::vector<Entry> given(std::span<const Field> fields) const;

 private:
  CLI::App* command_;
};

class CliCommand {
 public:
  virtual ~CliCommand() = default;
  virtual void declare(Flags& flags) = 0;
  /// Returns the exit status. Throws InputError.
  virtual int run(const Flags& flags) = 0;
};

std::unique_ptr<CliCommand> make_train_command();
std::unique_ptr<CliCommand> make_eval_command();
std::unique_ptr<CliCommand> make_drive_command();
std::unique_ptr<CliCommand> make_check_command();
std::unique_ptr<CliCommand> make_play_command();
std::unique_ptr<CliCommand> make_export_command();

std::unique_ptr<CliCommand> make_import_robot_command();
std::unique_ptr<CliCommand> make_import_course_command();

std::unique_ptr<CliCommand> make_reflex_collect_command();
std::unique_ptr<CliCommand> make_reflex_train_command();
std::unique_ptr<CliCommand> make_reflex_eval_command();

// Flags that several commands share.
inline Field robot_flag(std::string& robot) {
  return {"robot", &robot, "a built-in robot's name, or a TOML file"};
}
inline Field threads_flag(int& threads) {
  return {"threads", &threads, "0 is one for each core", 0, 1024};
}
inline Field json_flag(bool& json) { return {"json", &json, "print the result as JSON"}; }

}  // namespace grouser
