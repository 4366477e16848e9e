#include "model/course_file.hpp"
#include "program.hpp"

namespace grouser {
namespace {

constexpr const char* brief_training =
    "train --steps 4096 --validations 1 --validation-episodes 8 --reflex-samples 0 --threads 1 "
    "--ppo-robots 128 --ppo-horizon 32 --d3qn-warm-up 2048 ";

TEST(Import, ACourseFromAMeshCanBeDriven) {
  const Scratch folder;
  write_file(folder / "ramp.obj", "v -2 -1 0\nv 0 -1 0.4\nv 0 1 0.4\nv -2 1 0\nf 1 2 3 4\n");
  const Exit exit =
      run(folder, "import course ramp.obj --out ramp.csv --from -2,0 --to -0.5,0 --json");
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_NEAR(exit.json()["relief_m"].get<float>(), 0.3, 0.002);
  EXPECT_EQ(run(folder, "eval fixed --course ramp.csv --episodes 2 --json")
                .json()["results"][0]["reached"],
            2);
}

std::string get_terrain_path(const std::string& name) {
  return std::string(GROUSER_SOURCE) + "/tests/import/files/" + name;
}

std::string format_import_command(const std::string& name,
                                  const std::string& line = "--from 0.05,0 --to 2.95,0") {
  return "import course " + get_terrain_path(name) + " --out a.csv --overwrite --json " + line;
}

TEST(ImportCourseCommand, ConcavePlyFaceHasItsStepWhereTheReferenceDoes) {
  const Scratch directory;
  for (const char* name : {"concave_face.ply", "concave_face_reference.obj"}) {
    ASSERT_EQ(run(directory, format_import_command(name)).status, 0) << name;
    const Course course = parse_course(directory.read("a.csv"), name);
    EXPECT_NEAR(course.height_at(2.19 - 0.05), 0, 1e-3) << name;
    EXPECT_NEAR(course.height_at(2.21 - 0.05), 0.2, 1e-3) << name;
  }
}

TEST(ImportCourseCommand, ReadsPaddedColladaByteOrderMarkAndLowerCasePcd) {
  const Scratch directory;
  for (const char* name : {"padded_color.dae", "bom.obj", "lowercase_types.pcd"}) {
    const Exit exit = run(directory, format_import_command(name));
    ASSERT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(exit.json()["cross_slope_deg"], 0) << name;
    const Course course = parse_course(directory.read("a.csv"), name);
    for (int step = 0; step <= 3; ++step)
      EXPECT_NEAR(course.height_at(0.8 + 0.3 * step), 0.15 * step, 0.01) << name;
  }
}

TEST(ImportCourseCommand, ReportsThatObjHasNoFaces) {
  EXPECT_THAT(refusal(Scratch(), format_import_command("points_only.obj")),
              HasSubstr("has no faces, and its 16 points are too few for a cloud"));
}

TEST(ImportCourseCommand, CrossSlopeAppearsInImportAndEveryResult) {
  const Scratch directory;
  const Json imported =
      run(directory, format_import_command("side_slope_40deg.obj", "--from 0.1,0.6 --to 3.9,0.6"))
          .json();
  constexpr float expected_difference = (0.46 - 0.18) * 1.007 / 1.2;  // NuBot's track gauge.
  EXPECT_NEAR(imported["cross_slope_deg"].get<float>(), 40, 0.1);
  EXPECT_NEAR(imported["left_right_difference_m"].get<float>(), expected_difference, 1e-3);
  EXPECT_THAT(imported["notes"].dump(), HasSubstr("reaches 40 degrees"));

  const std::string eval = "eval fixed --course a.csv --course flat --episodes 1 ";
  const Json rows = run(directory, eval + "--json --animation b.svg").json()["results"];
  EXPECT_EQ(rows[0]["cross_slope_deg"], 40);
  EXPECT_NEAR(rows[0]["left_right_difference_m"].get<float>(), expected_difference, 1e-3);
  EXPECT_TRUE(rows[1].at("cross_slope_deg").is_null());
  EXPECT_THAT(directory.read("b.svg"), HasSubstr("40° cross slope"));
  EXPECT_THAT(run(directory, eval).out,
              AllOf(HasSubstr("cross slope  left-right"), testing::ContainsRegex(" 40 +0.23\n")));
  EXPECT_THAT(run(directory, "eval fixed --course flat --episodes 1").out,
              testing::Not(HasSubstr("cross slope")));
}

TEST(ImportCourseCommand, CourseInSmallUnitIsRejectedWithThatUnit) {
  const Scratch directory;
  for (const std::string command : {"eval fixed --course ", "train --out run --course "}) {
    EXPECT_THAT(refusal(directory, command + get_terrain_path("stairs_in_cm.csv")),
                HasSubstr("suggests centimetres"));
    EXPECT_THAT(refusal(directory, command + get_terrain_path("ramp_in_mm.csv")),
                HasSubstr("suggests millimetres"));
  }
}

TEST(ImportCourseCommand, NeverOverwritesRobotFile) {
  const Scratch directory;
  const std::string robot = read_file(GROUSER_SOURCE "/robots/nubot.toml", mebibyte);
  std::filesystem::create_symlink(directory.write("robot.toml", robot), directory / "link");
  const std::string command =
      "import course " + get_terrain_path("bom.obj") + " --robot robot.toml --overwrite ";
  for (const char* outputs :
       {"--out robot.toml", "--out link", "--out a.csv --picture ./robot.toml"})
    EXPECT_THAT(refusal(directory, command + outputs), HasSubstr("is also an input"));
  EXPECT_EQ(directory.read("robot.toml"), robot);
  EXPECT_FALSE(is_present(directory / "a.csv"));
}

TEST(Import, OwnCoursesChangeTrainingAndStayWithTheRun) {
  for (const std::string method : {"--method ppo", "--method d3qn"}) {
    const Scratch folder;
    const std::string train = brief_training + method;
    write_file(folder / "a.csv", "0,0\n0,0.2\n1,0.2\n");
    write_file(folder / "b.csv", "0,0\n1,0.3\n");
    for (const char* words : {" --out plain", " --out kept --course a.csv --course b.csv",
                              " --out given --course a.csv --course b.csv"})
      ASSERT_EQ(run(folder, train + words).status, 0);
    EXPECT_NE(folder.read("kept/policy.json"), folder.read("plain/policy.json"));

    EXPECT_THAT(refusal(folder, "train --resume --out kept --course b.csv"),
                HasSubstr("other courses"));
    const std::string resume = "train --resume --steps 8192 --threads 1 --out ";
    ASSERT_EQ(run(folder, resume + "given --course a.csv --course b.csv").status, 0);
    std::filesystem::remove(folder / "a.csv");
    ASSERT_EQ(run(folder, resume + "kept").status, 0);
    EXPECT_TRUE(folder.read("kept/checkpoints/000000008192.json") ==
                folder.read("given/checkpoints/000000008192.json"));

    ASSERT_EQ(run(folder, train + " --out kept --overwrite").status, 0);
    EXPECT_FALSE(std::filesystem::exists(folder / "kept/trained-course-1.csv"));
    EXPECT_THAT(refusal(folder, train + " --out none --course a.csv"),
                HasSubstr("a.csv is not a file"));
    EXPECT_FALSE(std::filesystem::exists(folder / "none"));
  }
}

}  // namespace
}  // namespace grouser
