#include "base/settings.hpp"

#include "base/random.hpp"
#include "base/vec2.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

struct Sample {
  std::string name = "plain";
  std::string mode = "slow";
  float angle = 0;
  int count = 1;
  bool driven = false;

  std::vector<Field> fields() {
    return {{"name", &name, "a name"},
            {.key = "mode", .target = &mode, .help = "a mode", .choices = {"slow", "fast"}},
            {"arm.angle_deg", &angle, "an angle", -180, 180, degree, true},
            {"arm.count", &count, "a count", 1, 4},
            {"arm.driven", &driven, "a switch"}};
  }
};

Sample read(const std::string& toml) {
  Sample sample;
  apply(parse_toml(toml, "a.toml"), sample.fields(), "a.toml");
  return sample;
}

std::string error_in(const std::string& toml) {
  return error_of([&] { read(toml); });
}

TEST(Settings, ConvertsUnitsAndKeepsDefaults) {
  const Sample sample = read("[arm]\nangle_deg = 90\ndriven = true");
  EXPECT_FLOAT_EQ(sample.angle, pi / 2);
  EXPECT_TRUE(sample.driven);
  EXPECT_EQ(sample.count, 1);
}

TEST(Settings, ErrorsNameTheLineTheKeyAndWhatWasExpected) {
  EXPECT_EQ(error_in("[arm]\nangle_deg = -200.5"),
            "a.toml:2: arm.angle_deg is -200.5; expected -180 to 180");
  EXPECT_EQ(error_in("[arm]\nangle_deg = 1\ncount = 1.5"),
            "a.toml:3: arm.count is 1.5; expected a whole number, 1 to 4");
  EXPECT_EQ(error_in("mode = 'quick'"), "a.toml:1: mode is quick; expected one of slow, fast");
  EXPECT_EQ(error_in("name = 'x'"), "a.toml: arm.angle_deg is missing (an angle)");
  EXPECT_THAT(error_in("arm.angle_deg = nan"), HasSubstr("expected a number"));
  EXPECT_THAT(error_in("arm.angle_deg = [1]"), HasSubstr("expected a number"));
  EXPECT_THAT(error_in("arm.driven = 1"), HasSubstr("expected true or false"));
  EXPECT_THAT(error_in("\narm.angle_deg = 1,5"), HasSubstr("a.toml:2: "));
}

TEST(Settings, AnUnknownKeySuggestsTheNearest) {
  EXPECT_EQ(error_in("[arm]\nangle = 1"),
            "a.toml:2: unknown key arm.angle; did you mean arm.angle_deg?");
  EXPECT_EQ(error_in("qqqqqqqqqqq = 1"), "a.toml:1: unknown key qqqqqqqqqqq");
}

TEST(Settings, WindowsFilesReadTheSame) {
  EXPECT_EQ(read("\xEF\xBB\xBF[arm]\r\nangle_deg = 45\r\n").angle,
            read("arm.angle_deg = 45").angle);
}

TEST(Settings, ASavedCopyReadsBackExactly) {
  Random random(1);
  for (int i = 0; i < 500; ++i) {
    Sample sample{"a \"quoted\"\n# name \\ ü", "fast", random.uniform(-3, 3), random.between(1, 4),
                  random.chance(0.5)};
    const Sample copy = read(to_toml(sample.fields()));
    ASSERT_EQ(copy.angle, sample.angle);
    ASSERT_EQ(copy.name, sample.name);
    ASSERT_EQ(copy.count, sample.count);
    ASSERT_EQ(copy.driven, sample.driven);
  }
}

TEST(Settings, FilesAsPeopleSaveThemGiveTheSameValues) {
  for (const char* text : {"\xEF\xBB\xBF[arm]\r\nangle_deg = 1.5\r\n", "[arm]\rangle_deg = 1.5\r",
                           "\n[arm]\n\n\tangle_deg\t=\t1.5"})
    EXPECT_FLOAT_EQ(read(text).angle, 1.5F * degree) << text;
}

TEST(Settings, UsualSlipsAreNamed) {
  EXPECT_EQ(error_in("[arm]\r\nangle_deg = 1,5\r\n"),
            "a.toml:2: \"angle_deg = 1,5\": a number takes a decimal point, not a comma");
  EXPECT_THAT(error_in("My robot\n[arm]"), HasSubstr("begin a title or a remark with #"));
  EXPECT_THAT(error_in("arm.angle_deg = 1;"), HasSubstr("no semicolon"));
  EXPECT_THAT(error_in("arm.angle_deg = 15 deg"), HasSubstr("no unit after it"));
  EXPECT_THAT(error_in("arm.driven = TRUE"), HasSubstr("lower case"));
  EXPECT_THAT(error_in("name = \u201Cmine\u201D"), HasSubstr("straight quotes"));
  EXPECT_THAT(error_in("name\u00A0= 'x'"), HasSubstr("no-break space"));
  EXPECT_THAT(error_in(std::string("\xFF\xFEn\0a\0", 6)), HasSubstr("not UTF-8"));
  EXPECT_THAT(error_in("[ARM]\nAngle_deg = 1"), HasSubstr("did you mean arm.angle_deg?"));
}

}  // namespace
}  // namespace grouser
