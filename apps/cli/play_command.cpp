#include "base/embedded.hpp"
#include "base/error.hpp"
#include "commands.hpp"
#include "control/controllers.hpp"
#include "io/drive_session.hpp"
#include "reflex/reflexes.hpp"
#include "stop_signals.hpp"
#include "view/server.hpp"

namespace grouser {
namespace {

class PlayCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    flags.add_list("controller", controllers_,
                   "as for eval, or manual; by default the robot's own policy", false);
    flags.add_list("--course", courses_, "comes first in the page's list; may repeat", false);
    flags.add(fields());
  }

  int run(const Flags& flags) override {
    apply(flags.given(fields()), fields(), "");
    if (controllers_.size() > 1) throw InputError("only one controller can drive");
    const Robot robot = load_robot(server_.robot);
    const std::string& controller = server_.controller =
        controllers_.empty() ? own_controller(robot) : controllers_.front();
    if (server_.reflex.empty()) {
      server_.reflex = reflex_beside(controller);
      // Unlike a real robot, a simulated one may go without.
      if (server_.reflex == "default" &&
          !std::ranges::contains(built_in_reflexes(), robot.name, &EmbeddedFile::name))
        server_.reflex = "none";
    }
    Conditions conditions;
    conditions.kind = conditions_ == "lab" ? Conditions::Kind::lab : Conditions::Kind::lidar;
    Playground playground(
        robot, controller == "manual" ? nullptr : make_controller(controller, robot),
        make_reflex(server_.reflex, robot), courses_to_offer(courses_), conditions, seed_);
    // A second Ctrl-C must not interrupt the save.
    catch_stop_signals(set_stop_signal, RepeatedSignal::is_handled);
    serve_playground(playground, server_, notify_on_stderr, [] { return stop_signal != 0; });
    return 128 + stop_signal;
  }

 private:
  std::vector<Field> fields() {
    return {
        robot_flag(server_.robot),
        {"reflex", &server_.reflex,
         "a file, default or none; by default the one beside the policy, or else the robot's own"},
        {.key = "conditions",
         .target = &conditions_,
         .help = "lidar hides the ground that the robot has not had in sight",
         .choices = {"lab", "lidar"}},
        {"seed", &seed_, "of the random courses and the noise", 0, 1e15},
        {"port", &server_.port, "on 127.0.0.1; 0 is any that is free", 0, 65535},
        {"logs", &server_.log_folder, "the folder in which drives are saved"}};
  }

  std::vector<std::string> controllers_;
  std::vector<std::string> courses_;
  std::string conditions_ = "lab";
  std::int64_t seed_ = 0;
  ServerSettings server_;
};

}  // namespace

std::unique_ptr<CliCommand> make_play_command() { return std::make_unique<PlayCommand>(); }

}  // namespace grouser
