// Whole trials, as a user runs them.
#include "cli/program.hpp"
#include "gazebo/engine.hpp"
#include "gazebo/real_gazebo.hpp"

namespace grouser {
namespace {

Json rows_of(const Scratch& folder, const std::string& words) {
  const Exit exit = run(folder, "eval --split validation --each-episode " + words);
  EXPECT_EQ(exit.status, 0) << exit.err;
  return exit.json()["results"];
}

TEST_F(RealGazebo, TheDefaultPolicyCrossesStairsByLidarAsSmoothlyAsInThePlanarSimulator) {
  const Scratch folder;
  const std::string stairs = folder.write(
      "stairs.csv",
      "x,z\n0,0\n0,.18\n.28,.18\n.28,.36\n.56,.36\n.56,.54\n2,.54\n2,.3\n2.3,.3\n2.3,.1\n");
  const std::string words = "default --episodes 2 --conditions lidar --course " + stairs;
  const Json planar = rows_of(folder, words)[0];
  const Json row = rows_of(folder, words + " --engine gazebo")[0];
  ASSERT_EQ(row["reached"], 2);
  EXPECT_NEAR(
      row["pitch_travel"]["mean"].get<double>() / planar["pitch_travel"]["mean"].get<double>(), 1,
      0.15);
  EXPECT_NEAR(row["time"]["mean"], planar["time"]["mean"], 1.5);
  EXPECT_GT(row["yaw_travel"]["mean"], 0);
  EXPECT_LT(row["roll_travel"]["mean"], 0.5);
}

TEST_F(RealGazebo, TheReflexStopsAtADropThatTheRobotFallsOffWithout) {
  const Scratch folder;
  const std::string words = "default --engine gazebo --episodes 1 --course " +
                            folder.write("drop.csv", "x,z\n0,0\n0,-1.5\n");
  EXPECT_EQ(rows_of(folder, words)[0]["tipped"], 1);
  const Json guarded = rows_of(folder, words + " --reflex default")[0]["each_episode"];
  EXPECT_EQ(guarded["outcome"][0], "stuck");
  EXPECT_LT(guarded["end_x"][0], 0);
}

TEST_F(RealGazebo, TheReflexStopsAtAWallThatTheRobotClimbsWithout) {
  const Scratch folder;
  const std::string words = "default --engine gazebo --episodes 1 --speed 0.3 --course " +
                            folder.write("wall.csv", "x,z\n0,0\n0,1.5\n");
  EXPECT_EQ(rows_of(folder, words)[0]["tipped"], 1);
  EXPECT_EQ(rows_of(folder, words + " --reflex default")[0]["stuck"], 1);
}

TEST_F(RealGazebo, ARobotWithNoMainTracksFinishesOnALineThatEndsDownhill) {
  const Scratch folder;
  const Pen pen = Pen().run(1.5).rise(0.15).run(0.5).slope(2, -0.4);
  Site ground = extrude(std::make_shared<Course>(pen.vertices()), load_robot("marv"));
  for (auto& vertex : ground.mesh.vertices) vertex[2] += 2000.123F;
  const Exit exit = run(folder,
                        "eval default --robot marv --engine gazebo --episodes 1 --json --from 0,0 "
                        "--to 3.9,0 --course " +
                            folder.write("hill.stl", stl_of(ground.mesh)));
  EXPECT_EQ(exit.json()["results"][0]["reached"], 1);
  EXPECT_LT(exit.json()["results"][0]["time"]["mean"], 2.5 / 0.3);
  EXPECT_THAT(exit.err, testing::HasSubstr("crossed from 0,0 to 3.9,0"));
}

TEST_F(RealGazebo, ABeamUnderOneTrackRollsTheRobotTheSameWayEachTime) {
  const Scratch folder;
  Mesh beam;  // In millimetres, along y.
  add_box(beam, {{-170, 600, 30}}, {200, 1200, 60});
  const std::string words =
      "fixed:45,0 --engine gazebo --episodes 1 --speed 0.3 --units mm --from 0,0 --to 0,1.2 "
      "--course " +
      folder.write("beam.STL", stl_of(beam));
  const Json row = rows_of(folder, words + " --keep-worlds " + folder / "kept")[0];
  ASSERT_EQ(row["reached"], 1);
  // Up and down again, on the beam's inner edge and the other track's outer one.
  EXPECT_NEAR(row["roll_travel"]["mean"], 2 * std::atan(0.06 / 0.3), 0.15);
  EXPECT_EQ(rows_of(folder, words + " --threads 1 --keep-worlds " + folder / "kept")[0], row);
  EXPECT_THAT(folder.read("kept/beam.sdf"), testing::HasSubstr("<uri>beam.stl</uri>"));
  EXPECT_THAT(folder.read("kept/beam-2.sdf"), testing::HasSubstr("<uri>beam-2.stl</uri>"));
}

TEST(Gazebo, WithoutItTheFlagSaysHowToGetIt) {
  const char* path = std::getenv("PATH");
  const std::string before = path != nullptr ? path : "";
  setenv("PATH", "/nowhere", 1);
  EXPECT_THAT(error_of([] { find_gazebo(); }), testing::HasSubstr("./run gazebo"));
  setenv("PATH", before.c_str(), 1);
}

TEST(Gazebo, ThePlanarEngineRefusesWhatNeedsThreeDimensions) {
  const Scratch folder;
  for (const char* words : {"--course rubble", "--course ground.stl", "--keep-worlds kept"}) {
    const Exit exit = run(folder, std::string("eval fixed ") + words);
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.err, testing::HasSubstr("--engine gazebo"));
  }
}

}  // namespace
}  // namespace grouser
