#include "control/controllers.hpp"
#include "eval/log_replay.hpp"
#include "io/log_file.hpp"
#include "reflex/reflexes.hpp"
#include "support/errors.hpp"
#include "view/playground.hpp"

namespace grouser {
namespace {

/// The log that `play` saves after 30 s of driving at cruise speed.
Log record_drive(const Robot& robot, const std::string& course, bool is_reflex_enabled) {
  Playground playground(robot, make_controller("default", robot), make_reflex("default", robot),
                        courses_to_offer({course}), {}, 0);
  for (int frame = 0; frame < 900; ++frame) {
    playground.advance(frame / 30.0,
                       Controls{.speed = robot.tracks.cruise_speed, .reflex = is_reflex_enabled});
  }
  return playground.log();
}

TEST(SavedDrive, ReplaysWithoutFaultOrContradiction) {
  for (const char* name : {"nubot", "marv", "absolem"}) {
    const Robot robot = load_robot(name);
    for (const char* course : {"hazard-wall", "hazard-cliff", "stairs33-up"}) {
      for (const bool is_reflex_enabled : {true, false}) {
        std::vector<std::string> notes;
        const Log log =
            parse_log(log_to_csv(record_drive(robot, course, is_reflex_enabled)), name, {}, &notes);
        EXPECT_THAT(notes, testing::IsEmpty()) << name << " on " << course;
        EXPECT_EQ(replay_log(log, robot, *make_reflex("default", robot)).fault_time, 0)
            << name << " on " << course;
      }
    }
  }
}

TEST(SavedDrive, ReplayReportsStopThatItCannotReproduce) {
  const Robot robot = load_robot("nubot");
  const Log log = record_drive(robot, "hazard-cliff", true);
  EXPECT_THAT(replay_log(log, robot, *make_reflex("default", robot)).notes,
              testing::ElementsAre(
                  AllOf(HasSubstr("look-ahead needs terrain"), HasSubstr("command_speed is 0"))));
}

}  // namespace
}  // namespace grouser
