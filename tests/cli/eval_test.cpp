#include "program.hpp"

namespace grouser {
namespace {

TEST(Eval, JsonHasARowForEachControllerAndCourse) {
  const Scratch folder;
  const Exit exit = run(folder, "eval --course paper fixed:45,0 fixed:0,0 --episodes 4 --json");
  ASSERT_EQ(exit.status, 0) << exit.err;
  const Json rows = exit.json()["results"];
  ASSERT_EQ(rows.size(), 10);
  for (const Json& row : rows) {
    int outcomes = 0;
    for (const char* key : {"reached", "tipped", "stuck", "timed_out", "diverged"})
      outcomes += row.at(key).get<int>();
    EXPECT_EQ(outcomes, 4);
  }
  EXPECT_EQ(rows[0]["controller"], "fixed:45,0");
  EXPECT_EQ(rows[0]["course"], "stairs33-up");
  EXPECT_GT(rows[0]["simulated_seconds"], 4 * 3.2 / 0.15);
  EXPECT_GT(rows[0]["pitch_travel"]["mean"], 1.17);
  for (const char* key : {"pitch_travel", "peak_pitch_rate", "height_rate", "time"})
    EXPECT_GE(rows[0].at(key).at("sd"), 0);
}

TEST(Eval, AUsersWallTipsTheRobotAndLeavesNoMeans) {
  const Scratch folder;
  const std::string wall = folder.write("wall.csv", "x;z\r\n0;0\r\n0;2,5\r\n");
  const Json row =
      run(folder, "eval fixed:45,0 --episodes 2 --json --course " + wall).json()["results"][0];
  EXPECT_EQ(row["tipped"], 2);
  EXPECT_TRUE(row.at("pitch_travel").is_null());
  EXPECT_THAT(run(folder, "eval fixed:45,0 --episodes 2 --course wall.csv").out,
              AllOf(HasSubstr("0/2"), HasSubstr("2 tipped")));
}

TEST(Eval, AReportLeavesTheResultsAloneAndIsNamedLast) {
  const Scratch folder;
  const std::string eval = "eval fixed default --course random --episodes 3 --json";
  const Exit exit = run(folder, eval + " --report one.html --animation one.svg --threads 1");
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(exit.out, run(folder, eval).out);
  EXPECT_THAT(exit.err, testing::EndsWith("one.html\n"));
  ASSERT_EQ(run(folder, eval + " --report two.html --threads 2").status, 0);
  EXPECT_TRUE(folder.read("one.html") == folder.read("two.html"));
}

TEST(Eval, AReportReplacesOnlyAnEarlierOne) {
  const Scratch folder;
  const std::string eval = "eval fixed --course flat --episodes 1 ";
  for (int time = 0; time < 2; ++time)
    ASSERT_EQ(run(folder, eval + "--report a.html --animation a.svg").status, 0);
  EXPECT_EQ(run(folder, eval + "--report " + folder.write("empty", "")).status, 0);

  const std::string notes = folder.write("notes.html", "<p>Mine</p>");
  EXPECT_THAT(refusal(folder, eval + "--report " + notes), HasSubstr("name another file"));
  EXPECT_THAT(refusal(folder, eval + "--animation " + notes), HasSubstr("name another file"));
  EXPECT_EQ(folder.read("notes.html"), "<p>Mine</p>");
  EXPECT_THAT(refusal(folder, eval + "--report ."), HasSubstr("give the name of a file"));
  EXPECT_THAT(refusal(folder, eval + "--report no/a.html"), HasSubstr("cannot write no/a.html"));
  EXPECT_THAT(refusal(folder, eval + "--report b --animation b"), HasSubstr("the same file"));
}

TEST(Eval, ReportAndAnimationNeverOverwriteAnInput) {
  const Scratch directory;
  const auto copy_file = [&](const std::string& name, const std::string& source) {
    return directory.write(name, read_file(GROUSER_SOURCE "/" + source, 8 * mebibyte));
  };
  // This course has the marker by which an earlier report is recognised.
  const std::array inputs = {directory.write("a.csv", "# <!-- grouser-view 1 -->\n0,0\n1,0\n"),
                             copy_file("robot.toml", "robots/nubot.toml"),
                             copy_file("policy.json", "policies/nubot.json"),
                             copy_file("reflex.json", "reflexes/nubot.json")};
  const std::string eval =
      "eval policy.json --course a.csv --robot robot.toml --reflex reflex.json --episodes 1 ";
  for (const std::string& input : inputs) {
    const std::string contents = read_file(input, 8 * mebibyte);
    for (const std::string& command : {eval + "--report ", eval + "--animation "})
      EXPECT_THAT(refusal(directory, command + input), HasSubstr("is also an input"));
    EXPECT_TRUE(read_file(input, 8 * mebibyte) == contents) << input;
  }
}

TEST(Eval, BadInputExitsTwoWithTheCause) {
  const Scratch folder;
  EXPECT_THAT(refusal(folder, "eval"), HasSubstr("controller is required"));
  EXPECT_THAT(refusal(folder, "eval fixed --episodes 0"), HasSubstr("--episodes"));
  EXPECT_THAT(refusal(folder, "eval fixed --noise nan"), HasSubstr("expected a number"));
  EXPECT_THAT(refusal(folder, "eval fixed --course none"),
              HasSubstr("none is neither a file nor built in"));
  EXPECT_THAT(refusal(folder, "eval " + folder.write("p.json", "{\"format\": ")),
              HasSubstr("cut short"));
  EXPECT_THAT(refusal(folder, "evaluate"), HasSubstr("--help"));
}

}  // namespace
}  // namespace grouser
