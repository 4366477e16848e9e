#include "base/random.hpp"
#include "control/policy_file.hpp"
#include "learn/run_folder.hpp"
#include "training_flags.hpp"

namespace grouser {
namespace {

TEST(Train, OneSeedGivesOnePolicyWhateverTheThreads) {
  for (const std::string method : {"ppo", "icm-d3qn", "d3qn"}) {
    const Scratch folder;
    const std::string train =
        std::string("train --steps 10000 --validations 1 --method ").append(method).append(small);
    ASSERT_EQ(run(folder, train + " --threads 1 --out one").status, 0);
    ASSERT_EQ(run(folder, train + " --threads 3 --out three").status, 0);
    ASSERT_EQ(run(folder, train + " --seed 2 --out other").status, 0);
    EXPECT_TRUE(folder.read("one/policy.json") == folder.read("three/policy.json")) << method;
    EXPECT_FALSE(folder.read("one/policy.json") == folder.read("other/policy.json")) << method;
  }
}

TEST(Train, LeavesARunFolderWhoseSettingsReproduceIt) {
  const Scratch folder;
  const Exit exit = run(
      folder,
      "train --method icm-d3qn --steps 8192 --validations 2 --d3qn-discount 0.9 --json" + small);
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(exit.json()["decisions"], 8192);
  EXPECT_GT(exit.json()["updates"], 0);
  EXPECT_GT(exit.json()["seconds"], 0);
  EXPECT_THAT(exit.err, AllOf(HasSubstr("decisions/s"), testing::Not(HasSubstr("\r"))));

  const std::string out = "runs/nubot-icm-d3qn-1/";
  EXPECT_THAT(folder.read(out + "curve.csv"),
              AllOf(HasSubstr("intrinsic_reward"), HasSubstr("\n8192,")));
  EXPECT_EQ(run(folder, "eval " + out + "checkpoints/000000004096.json --episodes 1").status, 0);
  ASSERT_EQ(run(folder, "train --settings " + out + "settings.toml").status, 0);
  EXPECT_TRUE(folder.read(out + "policy.json") == folder.read("runs/nubot-icm-d3qn-2/policy.json"));
}

TEST(Train, OneCommandMakesANewRobotReadyToDrive) {
  const Scratch folder;
  const std::string nubot = read_file(GROUSER_SOURCE "/robots/nubot.toml", mebibyte);
  const std::string robot =
      " --robot " +
      folder.write("mine.toml", replaced(replaced(nubot, "0.552", "0.6"), "\"nubot\"", "\"mine\""));
  const std::string driving = "drive --stdio --record none" + robot;
  EXPECT_THAT(refusal(folder, driving), HasSubstr("no reflex is shipped"));
  ASSERT_EQ(run(folder,
                "train --steps 1 --validation-episodes 8 --reflex-samples 20000 --out run" + robot)
                .status,
            0);
  EXPECT_EQ(run(folder, driving + " run/policy.json", "{\"t\": 0}\n").json()["reason"],
            "no_operator");
}

TEST(Train, FlagsOverrideTheSettingsFile) {
  const Scratch folder;
  const std::string file = folder.write("mine.toml", "steps = 1\nseed = 5\n[ppo]\nepochs = 1\n");
  ASSERT_EQ(run(folder, "train --out run --seed 6 --settings " + file + small).status, 0);
  EXPECT_THAT(folder.read("run/settings.toml"),
              AllOf(HasSubstr("seed = 6 "), HasSubstr("epochs = 1 ")));
}

TEST(Train, NeverOverwritesUnasked) {
  const Scratch folder;
  const std::string train = "train --steps 1 --out run" + small;
  ASSERT_EQ(run(folder, train).status, 0);
  const std::string first = folder.read("run/policy.json");
  const std::string notes = folder.write("run/notes.txt", "mine");
  EXPECT_THAT(refusal(folder, train + " --seed 2"), HasSubstr("already holds a run"));
  EXPECT_THAT(refusal(folder, train + " --seed 2 --resume"), HasSubstr("has seed = 1, not 2"));
  EXPECT_THAT(refusal(folder, train + " --robot marv --resume"), HasSubstr("chassis.length_m"));
  EXPECT_THAT(refusal(folder, train + " --overwrite --method d3qn --d3qn-batch-size 33"),
              HasSubstr("33"));
  EXPECT_TRUE(folder.read("run/policy.json") == first);

  ASSERT_EQ(run(folder, train + " --seed 2 --overwrite").status, 0);
  EXPECT_FALSE(folder.read("run/policy.json") == first);
  EXPECT_TRUE(std::filesystem::exists(notes));
}

TEST(Train, CtrlCSavesAndResumeGoesOn) {
  const Scratch folder;
  Program training(folder, "train --steps 1e10 --out run --json" + small);
  ASSERT_TRUE(training.wait_for("Training"));
  EXPECT_THAT(refusal(folder, "train --out run --resume"),
              HasSubstr("another grouser is training"));
  const Exit stopped = training.stop(SIGINT);
  EXPECT_EQ(stopped.status, 130);
  EXPECT_EQ(stopped.json()["finished"], false);
  EXPECT_EQ(stopped.json()["limits"], nullptr);
  EXPECT_EQ(run(folder, "eval run/policy.json --episodes 1").status, 0);

  const int saved = stopped.json()["decisions"];
  const Exit resumed =
      run(folder, "train --out run --resume --json --steps " + std::to_string(saved + 1));
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(resumed.json()["decisions"], saved + 2048);
  EXPECT_THAT(folder.read("run/curve.csv"), HasSubstr("\n" + std::to_string(saved) + ","));
}

/// The decisions that the run has saved, once each of its files has been read whole.
std::int64_t saved_decisions(const Scratch& folder, const std::string& name) {
  static const Robot robot = load_robot("nubot");
  if (is_present(folder / name + "/policy.json"))
    load_policy(folder / name + "/policy.json", robot);
  if (is_present(folder / name + "/curve.csv")) {
    EXPECT_THAT(folder.read(name + "/curve.csv"), testing::EndsWith("\n"));
  }
  if (!is_present(folder / name + "/checkpoint.json")) return 0;
  const Checkpoint checkpoint = parse_checkpoint(folder.read(name + "/checkpoint.json"), name);
  parse_policy(checkpoint.best_policy, name, robot);
  return checkpoint.decisions;
}

const std::string tiny = small + " --ppo-width 8 --ppo-critic-width 8 --threads 1";

TEST(Train, AKillAtAnyMomentLosesNothingThatWasSaved) {
  const Scratch folder;
  const std::string train =
      "train --steps 2048000 --validations 1000 --out run --resume --json" + tiny;
  Random random(1);
  std::int64_t saved = 0;
  for (int kills = 0; kills < 100; ++kills) {
    // On a quick machine, the run would otherwise end.
    if (saved > 1'000'000) {
      std::filesystem::remove_all(folder / "run");
      saved = 0;
    }
    const bool had_policy = is_present(folder / "run/policy.json");
    Program training(folder, train);
    // Some come while it starts, and the rest among its saves.
    if (kills % 4 != 0) {
      ASSERT_TRUE(training.wait_for("decisions/s"));
    }
    usleep(random.between(0, 30'000));
    const Exit exit = training.stop(SIGKILL);
    ASSERT_EQ(exit.status, -SIGKILL) << exit.err;
    const std::int64_t before = std::exchange(saved, saved_decisions(folder, "run"));
    ASSERT_GE(saved, before);
    ASSERT_GE(is_present(folder / "run/policy.json"), had_policy);
  }
  EXPECT_GT(saved, 0);
  const Exit exit = run(folder, replaced(train, "2048000", std::to_string(saved + 2048)));
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(std::ranges::count(folder.read("run/curve.csv"), '\n'), 1 + saved / 2048 + 1);
}

TEST(Train, AFullDiskIsNamedAndLosesNothingThatWasSaved) {
  const Scratch folder;
  std::ignore = folder.write("on-a-small-disk", R"(size=$1; shift
mkdir -p disk && mount -t tmpfs -o size=$size none disk || exit 77
"$@"; status=$?
cp -r disk $size; exit $status)");
  const std::string train = "train --steps 204800 --validations 100 --resume" + tiny + " --out ";
  for (int kibibytes = 4; kibibytes < 400; kibibytes += 28) {
    const std::string size = fmt::format("{}k", kibibytes);
    const Exit exit =
        Program(folder, train + "disk", "", "unshare -rm sh on-a-small-disk " + size).wait();
    if (!is_present(folder / size)) GTEST_SKIP() << "this user may not mount: " << exit.err;
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.err, HasSubstr("No space left on device"));
    const std::int64_t saved = saved_decisions(folder, size);
    EXPECT_GE(saved, 2048 * std::ranges::count(exit.err, '%') / 2) << exit.err;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder / size))
      EXPECT_NE(file.path().extension(), ".partial");
    const Exit resumed =
        run(folder, replaced(train, "204800", std::to_string(saved + 2048)) + size);
    EXPECT_EQ(resumed.status, 0) << resumed.err;
    EXPECT_EQ(saved_decisions(folder, size), saved + 2048);
  }
}

TEST(TrainCommand, ReportsMeasuredLimitsAndThatTheRunWasTooShort) {
  const Scratch directory;
  const Exit exit = run(directory, "train --steps 1 --out a'$b --json" + small);
  const Json result = exit.json();
  EXPECT_EQ(result["too_short"], true);
  EXPECT_EQ(result["limits"].size(), 7);
  EXPECT_THAT(exit.err, HasSubstr(R"(grouser train --resume --out 'a'\''$b' --steps 45000000)"));

  // `eval` must agree: the policy crosses a step of the reported height, and not a higher one.
  const float height = result["limits"]["step_up_m"];
  EXPECT_THAT(exit.err, HasSubstr(fmt::format("highest step up       {:.2f} m", height)));
  const auto count_reached = [&](float step_height) -> int {
    std::ignore = directory.write("step.csv", fmt::format("x,z\n0,0\n0,{:.2f}\n", step_height));
    return run(directory, "eval a'$b/policy.json --course step.csv --episodes 20 --json")
        .json()["results"][0]["reached"];
  };
  EXPECT_GE(count_reached(height), 19);
  EXPECT_LT(count_reached(height + 0.01F), 19);
}

TEST(Train, BadInputExitsTwoAndMakesNoFolder) {
  const Scratch folder;
  EXPECT_THAT(refusal(folder, "train --method sac"),
              HasSubstr("expected one of ppo, icm-d3qn, d3qn"));
  EXPECT_THAT(refusal(folder, "train --steps -5"), HasSubstr("--steps"));
  EXPECT_THAT(refusal(folder, "train --robot none.toml"), HasSubstr("none.toml"));
  EXPECT_THAT(refusal(folder, "train --settings " + folder.write("s.toml", "sead = 1")),
              HasSubstr("did you mean seed?"));
  EXPECT_FALSE(std::filesystem::exists(folder / "runs"));
}

}  // namespace
}  // namespace grouser
