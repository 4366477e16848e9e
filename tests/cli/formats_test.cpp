// tests/formats/N holds a file of each stored format, as version N wrote it. They are never edited.
#include "program.hpp"

namespace grouser {
namespace {

class StoredFormats : public testing::TestWithParam<std::string> {
 protected:
  StoredFormats() {
    std::filesystem::copy(GROUSER_SOURCE "/tests/formats/" + GetParam(), folder / "",
                          std::filesystem::copy_options::recursive);
  }

  Json result_of(const std::string& words) {
    const Exit exit = run(folder, words + " --json");
    EXPECT_EQ(exit.err.find("error"), std::string::npos) << exit.err;
    return exit.json();
  }

  Scratch folder;
};

TEST_P(StoredFormats, ARobotItsPoliciesAndItsReflexDriveOnItsCourse) {
  const Json rows = result_of(
      "eval run/policy.json d3qn-policy.json fixed --robot robot.toml --course course.csv "
      "--reflex risk-reflex.json --episodes 1")["results"];
  ASSERT_EQ(rows.size(), 3);
  for (const Json& row : rows) EXPECT_GT(row["simulated_seconds"], 1);
}

TEST_P(StoredFormats, ARunResumes) {
  const std::string curve = folder.read("run/curve.csv");
  const Json result = result_of("train --out run --resume --steps 4096");
  EXPECT_EQ(result["decisions"], 4096);
  EXPECT_EQ(result["updates"], 2);
  EXPECT_THAT(folder.read("run/curve.csv"), testing::StartsWith(curve));
}

TEST_P(StoredFormats, ReflexesReplayALogThroughAMapping) {
  const Exit exit = run(folder,
                        "reflex eval log.csv --robot arm-robot.toml --mapping mapping.toml "
                        "--reflex governor-reflex.json --reflex distance-reflex.json");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.out,
              AllOf(HasSubstr("governor-reflex.json"), HasSubstr("distance-reflex.json")));
}

TEST_P(StoredFormats, ARecordReplaysWithEveryInput) {
  const Exit exit = run(folder, "drive fixed --robot robot.toml --reflex none --replay record.csv");
  EXPECT_THAT(exit.err, HasSubstr(" of 11 commands"));
  EXPECT_THAT(exit.out, AllOf(HasSubstr(R"("auto":false)"), HasSubstr("stop_requested")));
}

INSTANTIATE_TEST_SUITE_P(Version, StoredFormats, testing::Values("1"));

}  // namespace
}  // namespace grouser
