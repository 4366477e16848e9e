#include "commands.hpp"
#include "ros2_program.hpp"

namespace grouser {
namespace {

class CheckCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override { flags.add(fields()); }

  int run(const Flags& flags) override { become_ros2_program("check", flags.given(fields())); }

 private:
  std::vector<Field> fields() {
    std::vector<Field> fields = {robot_flag(robot_), ros2_flag(ros2_)};
    for (Field& field : fields) field.required = true;
    fields.push_back(
        {"stop_test", &stop_test_,
         "on blocks: run the tracks, and measure the base's timeout and deceleration"});
    return fields;
  }

  std::string robot_;
  std::string ros2_;
  bool stop_test_ = false;
};

}  // namespace

std::unique_ptr<CliCommand> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace grouser
