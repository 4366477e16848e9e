#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "program.hpp"

namespace grouser {
namespace {

std::string healthy(double time, const std::string& more = "") {
  return fmt::format(
      R"({{"t": {}, "speed": 0.15, "turn": 0.1, "pitch": 0, "roll": 0, "accel": [{}, 0, 9.81], "gyro": [0, 0, 0], )"
      R"("flippers": [0, 0, 0, {}], "currents": [1, 2], "terrain": {{"x0": -1.5, "dx": 0.5, "z": [null, -0.091, -0.091, -0.091, -0.091, -0.091, -0.091]}}{}}})"
      "\n",
      time, std::fmod(time, 0.1), time < 1e6 ? time * 1e-6 : 0, more);
}

std::vector<Json> answers_in(const std::string& text) {
  std::vector<Json> answers;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) answers.push_back(Json::parse(line));
  return answers;
}

const std::string drive = "drive --robot nubot --stdio --record records";

TEST(Drive, TheFirstLineGetsANormalAnswerAtItsOwnTime) {
  const Scratch folder;
  const Exit exit = run(folder, drive, healthy(1798761600.125));
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(
      exit.out,
      R"({"t":1798761600.125,"speed":0.15,"turn":0.1,"flippers":[0,0,0,0],"state":"driving","reason":"","auto":true})"
      "\n")
      << exit.err;
}

TEST(Drive, EveryUnreadableLineGetsTheSafeCommandAndTheCause) {
  const Scratch folder;
  const std::vector<std::pair<std::string, std::string>> lines = {
      {"", "end of input"},
      {R"({"t": 1, "speed": 0.)", "syntax error"},
      {R"({"t": NaN, "speed": 0.1})", "t must be"},
      {"\xff\x00\x01", "syntax error"},
      {"[1]", "t must be"},
      {R"({"speed": 0.1})", "t must be"},
      {R"({"t": 1, "speed": "0.1"})", "speed must be a number"},
      {R"({"t": 1, "flippers": [0, 0]})", "list of 4"},
      {R"({"t": 1, "terrain": {"z": []}})", "x0, dx"},
      {R"({"t": 1, "terrain": {"x0": 1, "dx": -1, "z": [0]}})", "dx is zero or negative"},
      {std::string(100'000, '['), "nested"},
      {std::string(3'000'000, ' ') + "{}", "longer than 1 MiB"},
  };
  std::string input = healthy(1);
  for (const auto& [line, cause] : lines) input += line + "\n";
  const std::vector<Json> answers = answers_in(run(folder, drive, input + healthy(1.02)).out);
  ASSERT_EQ(answers.size(), lines.size() + 2);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    EXPECT_EQ(answers[i + 1]["speed"], 0) << i;
    EXPECT_EQ(answers[i + 1]["flippers"], answers[0]["flippers"]);
    EXPECT_EQ(answers[i + 1]["reason"], "bad_line");
    EXPECT_THAT(answers[i + 1]["error"].get<std::string>(), HasSubstr(lines[i].second));
  }
  EXPECT_EQ(answers.back()["reason"], "resuming");
}

TEST(Drive, AStopHoldsHoweverBadItsLineIs) {
  const Scratch folder;
  const std::pair<std::string, std::string> lines[] = {
      {R"({"t": 1, "stop": true, "pitch": nan})", "stop_requested"},
      {R"({"t": 1, "pitch": 1e999, "stop":true})", "stop_requested"},
      {R"({"t": 1, "stop": true, "mine": [[[[[0]]]]]})", "stop_requested"},
      {R"({"t": 1, "stop": 1})", "stop_requested"},
      {R"({"t": 1, "stop": tr)", "stop_requested"},
      {R"({"t": 1, "stop" : false, "pitch": nan})", "resuming"},
      {R"({"t": 1, "stop": null, "pitch": nan})", "resuming"}};
  for (const auto& [line, reason] : lines) {
    const std::string input = healthy(0.98) + line + "\n" + healthy(1.02);
    EXPECT_EQ(answers_in(run(folder, drive, input).out).at(2)["reason"], reason) << line;
  }
}

TEST(Drive, StopAnywhereInOversizedLineHolds) {
  const Scratch directory;
  constexpr std::size_t limit = 1 << 20;
  for (const std::size_t padding : {limit - 30, limit - 26, limit - 22, limit, 3 * limit}) {
    for (const std::string value : {"true", "false"}) {
      const std::string line =
          fmt::format(R"({{"t": 1, "note": "{}", "stop": {}, "end": "{:64}"}})",
                      std::string(padding, 'a'), value, "");
      const std::vector<Json> answers =
          answers_in(run(directory, drive, healthy(0.98) + line + "\n" + healthy(1.02)).out);
      ASSERT_EQ(answers.size(), 3);
      EXPECT_EQ(answers[1]["error"], "the line is longer than 1 MiB");
      if (value == "true" || padding >= limit) {
        EXPECT_EQ(answers[2]["reason"] == "stop_requested", value == "true") << padding;
      }
    }
  }
}

TEST(Drive, AnswerNamesInputInWrongUnit) {
  const Scratch directory;
  const auto get_last_error = [&](const std::string& input) {
    const Json answer = answers_in(run(directory, drive, input).out).back();
    EXPECT_EQ(answer["speed"], 0);
    return answer.value("error", "");
  };
  EXPECT_THAT(get_last_error(R"({"t": 0, "speed": 0.1, "pitch": 25})"), HasSubstr("not degrees"));
  EXPECT_THAT(get_last_error(healthy(0) + healthy(20) + healthy(40) + healthy(60)),
              HasSubstr("expected seconds"));
}

TEST(Drive, TheRequestBeforeAnUnreadableLineDoesNotComeBack) {
  const Scratch folder;
  const std::string input = healthy(1) + R"({"t": 1.02, "speed": 0,)" + "\n" + R"({"t": 1.1})";
  const std::vector<Json> answers = answers_in(run(folder, drive, input).out);
  EXPECT_GT(answers.at(0)["speed"], 0);
  EXPECT_EQ(answers.at(2)["speed"], 0);
}

TEST(Drive, PythonsNaNIsABadSampleAndTheOverrideOutlivesBadSensors) {
  const Scratch folder;
  const std::vector<Json> answers = answers_in(
      run(folder, drive,
          healthy(0) +
              R"({"t": 0.02, "speed": 0.1, "override": true, "pitch": NaN, "note": "a \" NaN"})"
              "\n"
              R"({"t": 0.04, "speed": 0.1, "override": true, "flippers": []})"
              "\n"
              R"({"t": 0.06, "speed": -Infinity})")
          .out);
  ASSERT_EQ(answers.size(), 4);
  EXPECT_EQ(answers[1]["reason"], "crawling");
  EXPECT_EQ(answers[2]["reason"], "crawling");
  EXPECT_EQ(answers[3]["reason"], "bad_request");
}

/// A drive with every kind of field and of trouble in it.
std::string eventful(int ticks) {
  const std::vector<std::string> extras = {R"(, "override": true)",
                                           R"(, "manual_flippers": [0.3, null, 0, -0.2])",
                                           R"(, "auto": true)",
                                           R"(, "stop": true)",
                                           R"(, "stop": false, "joints": {"arm": 1})",
                                           R"(, "accel": [null, 1e300, 0])",
                                           R"(, "flippers": [null, null, null, null])",
                                           ", broken"};
  std::string input;
  for (int tick = 0; tick < ticks; ++tick) {
    const double time = 0.021 * tick;
    input += tick % 7 == 3
                 ? fmt::format("{{\"t\": {}}}\r\n", time)
                 : healthy(time, tick % 21 == 20 ? extras[tick / 21 % extras.size()] : "");
  }
  return input;
}

std::vector<std::string> records_in(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

TEST(Drive, ItsRecordReplaysToTheSameCommands) {
  const Scratch folder;
  const std::vector<Json> live = answers_in(run(folder, drive, eventful(600)).out);
  const std::string record = records_in(folder / "records").at(0);
  const Exit replay = run(folder, "drive --robot nubot --replay " + record);
  EXPECT_EQ(replay.status, 0);
  EXPECT_THAT(replay.err, HasSubstr("0 of 600 commands differ"));
  EXPECT_EQ(answers_in(replay.out).back(), live.back());
  EXPECT_EQ(run(folder, "drive fixed:80,80 --robot nubot --replay " + record).status, 1);

  const std::string text = read_file(record, mebibyte);
  const std::string cut = folder.write("cut.csv", text.substr(0, text.size() - 9));
  EXPECT_THAT(run(folder, "drive --robot nubot --replay " + cut).err, HasSubstr("0 of 599"));
}

TEST(Drive, RecordsKeepTheNewestTicksWithinTheirLimitAndTouchNothingElse) {
  const Scratch folder;
  std::filesystem::create_directory(folder / "records");
  const std::string mine = folder.write("records/a-note.csv", "mine");
  ASSERT_EQ(run(folder, drive + " --reflex none --record-limit-mb 1", eventful(12'001)).status, 0);
  const std::vector<std::string> files = records_in(folder / "records");
  std::uintmax_t total = 0;
  for (const std::string& file : files) total += std::filesystem::file_size(file);
  EXPECT_LE(total, 1'000'004);
  EXPECT_GT(total, 700'000);
  EXPECT_EQ(files.front(), mine);
  EXPECT_THAT(files[1], testing::Not(HasSubstr(".001.")));
  EXPECT_THAT(read_file(files.back(), mebibyte), HasSubstr("\n252"));
}

TEST(Drive, GoesOnWhenItsRecordCannotBeWritten) {
  const Scratch folder;
  std::ignore = folder.write("records", "a file where the folder should be");
  const Exit exit = run(folder, drive, eventful(100));
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(answers_in(exit.out).size(), 100);
  EXPECT_THAT(exit.err, HasSubstr("warning: cannot write"));
}

TEST(Drive, ARobotWithNoPolicyOfItsOwnDrivesWithManualFlippers) {
  const Scratch folder;
  const std::string line =
      R"({"t": 0, "speed": 0, "accel": [0, 0, 9.8], "flippers": [0.3, 0.3, null, null]})";
  const Json answer = run(folder, "drive --robot vgtv --stdio --record none", line).json();
  EXPECT_EQ(answer["state"], "driving");
  EXPECT_EQ(answer["auto"], false);
  EXPECT_EQ(answer["flippers"], Json::parse("[0.3, 0.3, null, null]"));
}

TEST(Drive, ReflexTrainingReadsItsRecord) {
  const Scratch folder;
  ASSERT_EQ(run(folder, drive, eventful(600) + healthy(1)).status, 0);
  const Exit exit = run(
      folder, "reflex train --robot nubot --out r.json " + records_in(folder / "records").at(0));
  EXPECT_THAT(exit.err, HasSubstr("no falls"));
}

TEST(Drive, WillNotStartOnABadOrForeignPolicy) {
  const Scratch folder;
  const std::string policy = read_file(GROUSER_SOURCE "/policies/nubot.json", mebibyte);
  const std::string tampered =
      folder.write("tampered.json",
                   replaced(policy, R"("decision_period_s": 0.)", R"("decision_period_s": 1.)"));
  EXPECT_THAT(refusal(folder, drive + " " + tampered), HasSubstr("self-check"));
  EXPECT_THAT(refusal(folder, "drive --robot marv --stdio " + folder.write("p.json", policy)),
              HasSubstr("another robot"));
  EXPECT_THAT(refusal(folder, "drive --stdio"), HasSubstr("--robot is required"));
  EXPECT_THAT(refusal(folder, "drive --robot nubot"), HasSubstr("--stdio"));
}

TEST(Drive, ASignalLeavesItsRecordWhole) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Scratch folder;
    for (const char* name : {"to", "from"}) mkfifo((folder / name).c_str(), 0600);
    // Opened for both reading and writing, a pipe does not wait for its other end.
    std::fstream to(folder / "to");
    std::fstream from(folder / "from");
    Program program(folder, drive, Program::Pipes{folder / "to", folder / "from"});
    std::string answer;
    for (int tick = 0; tick < 200; ++tick) {
      to << healthy(tick / 50.) << std::flush;
      std::getline(from, answer);
    }
    EXPECT_EQ(program.stop(signal).status, 128 + signal);
    const std::string record = read_file(records_in(folder / "records").at(0), mebibyte);
    EXPECT_EQ(std::ranges::count(record, '\n'), 2 + 200);
  }
}

}  // namespace
}  // namespace grouser
