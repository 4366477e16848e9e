#include <gtest/gtest.h>

#include <utility>

#include "base/vec2.hpp"
#include "cli/program.hpp"

namespace grouser {
namespace {

TEST(ReflexCommands, CollectTrainAndReplayFormAChain) {
  const Scratch folder;
  EXPECT_GT(
      run(folder, "reflex collect --robot vgtv --minutes 9 --out a.csv --json").json()["falls"],
      10);
  const Exit trained = run(folder, "reflex train a.csv --robot vgtv --generations 5 --json");
  EXPECT_GT(trained.json()["test"]["fall_accuracy"], 0.6);
  const Json replay =
      run(folder, "reflex eval a.csv --robot vgtv --reflex reflex.json --json").json();
  EXPECT_EQ(replay["results"][0]["firings"][0]["reason"], "reversing");
  EXPECT_THAT(refusal(folder, "reflex eval a.csv --reflex reflex.json"),
              HasSubstr("another robot"));
}

TEST(ReflexCommands, ALogWithNoFallsIsExplained) {
  const Scratch folder;
  ASSERT_EQ(run(folder, "reflex collect --minutes 0.2 --out a.csv").status, 0);
  EXPECT_THAT(refusal(folder, "reflex train a.csv"), HasSubstr("no falls"));
}

TEST(ReflexCommands, ReplaceNoFileUnasked) {
  const Scratch folder;
  std::ignore = folder.write("mine", "a day's driving");
  for (const std::string command : {"collect --minutes 0.1", "train --samples 1000"})
    EXPECT_THAT(refusal(folder, "reflex " + command + " --out mine"), HasSubstr("--overwrite"));
  EXPECT_EQ(folder.read("mine"), "a day's driving");
  EXPECT_EQ(run(folder, "reflex collect --minutes 0.1 --out mine --overwrite").status, 0);
  EXPECT_THAT(folder.read("mine"), HasSubstr("accel_x"));
}

TEST(ReflexCommands, EvalHasARowForEachReflexAndCourse) {
  const Json rows =
      run(Scratch(),
          "reflex eval --robot vgtv --repeats 2 --reflex none --reflex velocity-halt --json")
          .json()["results"];
  ASSERT_EQ(rows.size(), 6U);
  EXPECT_EQ(rows[0]["trials"], 12);
  for (const char* key : {"reflex", "course", "falls", "completions", "corrections", "time"})
    EXPECT_TRUE(rows[5].contains(key)) << key;
}

TEST(ReflexCommands, NeverReplaceTheirOwnInputs) {
  const Scratch folder;
  const std::string robot = read_file(GROUSER_SOURCE "/robots/nubot.toml", mebibyte);
  std::ignore = folder.write("mine.toml", robot);
  for (const std::string command :
       {"reflex collect --out", "reflex train --out", "export default --onnx"}) {
    EXPECT_THAT(refusal(folder, command + " mine.toml --robot mine.toml --overwrite"),
                HasSubstr("also an input"));
  }
  EXPECT_EQ(folder.read("mine.toml"), robot);
}

TEST(ReflexCommands, RefuseFlagsThatWouldHaveNoEffect) {
  const Scratch folder;
  std::ignore = folder.write("a.csv", "t,pitch\n0,0\n");
  for (const char* words :
       {"train --mapping m.toml", "train --response halt", "train a.csv --samples 1000",
        "eval a.csv --course carpet", "eval a.csv --gyro"})
    EXPECT_THAT(refusal(folder, std::string("reflex ") + words), HasSubstr("is only for")) << words;
}

TEST(ReflexCommands, AReplaySaysForHowLongItHadNoSensors) {
  const Scratch folder;
  std::string csv = "t,speed,pitch\n";
  for (int row = 0; row <= 60; ++row)
    csv += fmt::format("{},0.1,{}\n", row / 10., row <= 10 ? "0" : "");
  const std::string eval = "reflex eval " + folder.write("a.csv", csv);
  EXPECT_NEAR(run(folder, eval + " --json").json()["results"][0]["fault_seconds"].get<float>(), 4.7,
              0.01);
  EXPECT_THAT(run(folder, eval).out, HasSubstr("For 4.70 s"));
}

TEST(ReflexCommands, TrainNeverOverwritesLogOrMapping) {
  const Scratch directory;
  std::ignore = directory.write("a.csv", "first");
  std::ignore = directory.write("b.csv", "second");
  std::ignore = directory.write("map.toml", "third");
  std::filesystem::create_symlink(directory / "b.csv", directory / "link");
  for (const std::string output : {"a.csv", "./b.csv", "link", "map.toml"}) {
    EXPECT_THAT(refusal(directory,
                        "reflex train a.csv b.csv --mapping map.toml --overwrite --out " + output),
                HasSubstr("also an input"));
  }
  EXPECT_EQ(directory.read("a.csv") + directory.read("b.csv") + directory.read("map.toml"),
            "firstsecondthird");
}

/// Each file of tests/reflex/files but small_degrees.csv is a nose-up to 66° at 30°/s from 2 s,
/// which NuBot's reflex must stop by 3.84 s.
class ExampleLog : public testing::Test {
 protected:
  /// Copies the log and its mapping, if it has one, and returns the command that replays it.
  std::string prepare_command(const std::string& name) {
    const std::filesystem::path path =
        std::filesystem::path(GROUSER_SOURCE) / "tests/reflex/files" / name;
    const auto mapping_path = std::filesystem::path(path).replace_extension("toml");
    std::ignore = directory.write("log", read_file(path, mebibyte));
    std::ignore = directory.write(
        "map.toml", is_present(mapping_path) ? read_file(mapping_path, mebibyte) : "");
    return is_present(mapping_path) ? "reflex eval log --json --mapping map.toml"
                                    : "reflex eval log --json";
  }
  void edit_mapping(const std::string& old_text, const std::string& new_text) {
    std::ignore =
        directory.write("map.toml", replaced(directory.read("map.toml"), old_text, new_text));
  }
  void expect_firing_on_ramp(const std::string& command) {
    const Exit exit = run(directory, command);
    ASSERT_EQ(exit.status, 0) << exit.err;
    const Json result = exit.json()["results"][0];
    EXPECT_EQ(result["fault_seconds"], 0);
    // The ramp passes 50° at 3.67 s.
    ASSERT_FALSE(result["firings"].empty());
    const Json& firing = result["firings"][0];
    EXPECT_NEAR(firing["start"].get<double>(), 3.72, 0.13);
    EXPECT_NEAR(firing["pitch"].get<double>(), (firing["start"].get<double>() - 2) * pi / 6, 0.02);
  }

  Scratch directory;
};

TEST_F(ExampleLog, RightHandedPitchIsRejectedUntilNegated) {
  const std::string command = prepare_command("right_handed_pitch.txt");
  EXPECT_THAT(refusal(directory, command),
              AllOf(HasSubstr("\"Pitch\" contradicts the accelerometer"),
                    HasSubstr(R"(columns.pitch = "-Pitch")")));
  edit_mapping("[units]", "pitch = '-Pitch'\n[units]");
  expect_firing_on_ramp(command);
}

TEST_F(ExampleLog, SmallDegreesNeedTheirUnit) {
  const std::string command = prepare_command("small_degrees.csv") + " --robot vgtv";
  EXPECT_THAT(refusal(directory, command), HasSubstr("units.angle"));
  std::ignore = directory.write("map.toml", "units.angle = 'deg'");
  EXPECT_EQ(run(directory, command + " --mapping map.toml").json()["results"][0]["firings"],
            Json::array());
}

TEST_F(ExampleLog, TenKilohertzClockIsFoundFromGyro) {
  const std::string command = prepare_command("clock_10khz.txt");
  EXPECT_THAT(refusal(directory, command), HasSubstr(R"(units.time = "10000 Hz")"));
  edit_mapping("\"us\"", "\"ms\"");
  EXPECT_THAT(refusal(directory, command), HasSubstr(R"(units.time = "10000 Hz")"));
  edit_mapping("\"ms\"", "\"0.1 ms\"");
  expect_firing_on_ramp(command);
}

TEST_F(ExampleLog, PacketCounterWithRateIsClock) {
  const std::string command = prepare_command("packet_counter.txt");
  EXPECT_THAT(refusal(directory, command), HasSubstr(R"(units.time = "50 Hz")"));
  edit_mapping("[columns]", "units.time = '50 Hz'\n[columns]");
  expect_firing_on_ramp(command);
}

TEST_F(ExampleLog, WrappingClockIsUnwrapped) {
  expect_firing_on_ramp(prepare_command("clock_wraps.txt"));
}

TEST_F(ExampleLog, TimeOfDayIsRead) { expect_firing_on_ramp(prepare_command("time_of_day.csv")); }

TEST_F(ExampleLog, Ros2TopicEchoNeedsNoMapping) {
  expect_firing_on_ramp(prepare_command("ros2_topic_echo.csv"));
}

TEST_F(ExampleLog, ReplaySaysThatLookAheadNeedsTerrain) {
  const std::string command = prepare_command("ros2_topic_echo.csv");
  EXPECT_THAT(run(directory, "reflex eval log").out, HasSubstr("look-ahead needs terrain"));
  EXPECT_THAT(run(directory, command).out, HasSubstr("look-ahead needs terrain"));
  EXPECT_THAT(run(directory, command + " --reflex velocity-halt").out,
              testing::Not(HasSubstr("look-ahead")));
}

}  // namespace
}  // namespace grouser
