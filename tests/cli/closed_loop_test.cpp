// This process plays the robot, and `grouser drive --stdio` drives it from another.
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include "eval/arena.hpp"
#include "program.hpp"

namespace grouser {
namespace {

/// The program at the other end of two pipes.
class Conversation {
 public:
  explicit Conversation(const Scratch& folder) {
    for (const char* name : {"to", "from"}) mkfifo((folder / name).c_str(), 0600);
    // Opened for both reading and writing, a pipe does not wait for its other end.
    to_ = std::fopen((folder / "to").c_str(), "r+e");
    from_ = std::fopen((folder / "from").c_str(), "r+e");
    program_.emplace(folder, "drive --robot nubot --stdio --record none",
                     Program::Pipes{folder / "to", folder / "from"});
  }
  ~Conversation() {
    std::fclose(to_);
    std::fclose(from_);
  }

  Json ask(const std::string& line) {
    fmt::print(to_, "{}\n", line);
    std::fflush(to_);
    pollfd answer = {fileno(from_), POLLIN, 0};
    std::array<char, 1000> text = {};
    if (poll(&answer, 1, 60'000) != 1 || std::fgets(text.data(), text.size(), from_) == nullptr)
      return {};
    return Json::parse(text.data());
  }

 private:
  std::FILE* to_;
  std::FILE* from_;
  std::optional<Program> program_;
};

/// At 25 Hz, with a finer profile than the policy's own at 5 Hz, and the pitch from a noisy IMU.
Episode cross(const Robot& robot, const CourseSource& course) {
  const Scratch folder;
  Conversation driver(folder);
  const auto arena = std::make_unique<Arena>(robot, Grid{96, 0.03});
  Random random(1);
  arena->start(0, draw_scenario(robot, course, {}, {30 * degree, 30 * degree}, random));
  for (int tick = 0; arena->episode(0).outcome == Outcome::running; ++tick) {
    const Inputs inputs = arena->inputs(0, tick % 5 == 0);
    const Point up = heading(*inputs.imu.pitch) * gravity;
    const FourFlippers& angles = *inputs.flippers;
    std::string line = fmt::format(
        R"({{"t":{},"speed":0.15,"accel":[{},0,{}],"gyro":[0,{},0],"flippers":[{},{},{},{}])",
        0.04 * tick, up.z + 0.2F * random.normal(), up.x + 0.2F * random.normal(),
        -arena->simulator().state().pitch_rate[0], *angles[0], *angles[1], *angles[2], *angles[3]);
    if (const auto& terrain = inputs.terrain) {
      line += fmt::format(R"(,"terrain":{{"x0":{},"dx":{},"z":[{}]}})", terrain->x0, terrain->dx,
                          fmt::join(terrain->z, ","));
    }
    const Json answer = driver.ask(line + "}");
    const Json& flippers = answer.at("flippers");
    for (int step = 0; step < 2; ++step) {
      arena->step(
          {answer.at("speed").get<float>(), {flippers[0].get<float>(), flippers[2].get<float>()}});
    }
  }
  return arena->episode(0);
}

TEST(Drive, CrossesTheTestCoursesAsWellAsEvalDoes) {
  const Scratch folder;
  const Json rows = run(folder, "eval default --episodes 32 --json").json()["results"];
  Metrics over_stdio;
  Metrics in_eval;
  for (const Json& row : rows) {
    const Episode episode = cross(load_robot("nubot"), find_courses(row["course"]).front());
    EXPECT_EQ(episode.outcome, Outcome::reached) << row["course"];
    for (const MetricName& metric : metric_names) {
      over_stdio.*metric.member += episode.metrics.*metric.member / 5;
      in_eval.*metric.member += row[metric.key]["mean"].get<float>() / 5;
    }
  }
  fmt::print("pitch travel {:.2f} against {:.2f}, peak pitch rate {:.2f} against {:.2f}\n",
             over_stdio.pitch_travel, in_eval.pitch_travel, over_stdio.peak_pitch_rate,
             in_eval.peak_pitch_rate);
  EXPECT_LT(over_stdio.pitch_travel, 1.1 * in_eval.pitch_travel);
  EXPECT_LT(over_stdio.peak_pitch_rate, in_eval.peak_pitch_rate + 0.1);
  EXPECT_LT(over_stdio.time, 1.03 * in_eval.time);
}

}  // namespace
}  // namespace grouser
