// `train` and `export` never destroy a user's file, an input, or the only copy of a policy.
#include <map>

#include "base/random.hpp"
#include "training_flags.hpp"

namespace grouser {
namespace {

/// The contents of every file under `path`, by relative path.
std::map<std::string, std::string> read_tree(const std::string& path) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(path)] = read_file(entry.path(), 64 * mebibyte);
  }
  return files;
}

/// The error message of a command that must be refused and change no file.
std::string run_refused(const Scratch& directory, const std::string& arguments) {
  const auto files = read_tree(directory / "");
  std::string error_message = refusal(directory, arguments);
  EXPECT_TRUE(read_tree(directory / "") == files) << arguments;
  return error_message;
}

const std::string train_briefly = "train --steps 1 --out run" + small;

TEST(TrainCommand, ReportsConflictingFileInOutputDirectory) {
  for (const std::string name :
       {"policy.json", "reflex.json", "curve.csv", "checkpoint.json", "settings.toml",
        "trained-robot.toml", "trained-course-2.csv", "checkpoints/000000002048.json"}) {
    const Scratch directory;
    std::filesystem::create_directories(directory / "run/checkpoints");
    std::ignore = directory.write("run/" + name, "user data");
    for (const char* flag : {"", " --resume", " --overwrite"}) {
      EXPECT_THAT(run_refused(directory, train_briefly + flag),
                  HasSubstr(name + " belongs to no run"));
    }
  }
}

TEST(TrainCommand, DoesNotTakeUserSettingsAndRobotFilesForARun) {
  const Scratch directory;
  std::filesystem::create_directory(directory / "run");
  std::filesystem::copy(GROUSER_SOURCE "/robots/nubot.toml", directory / "run/trained-robot.toml");
  std::ignore = directory.write("run/settings.toml", "format = 1\nseed = 1\n");
  for (const char* flag : {" --resume", " --overwrite"})
    EXPECT_THAT(run_refused(directory, train_briefly + flag), HasSubstr("belongs to no run"));
}

TEST(TrainCommand, KeepsItsInputsAndFilesThatTheRunDidNotWrite) {
  const Scratch directory;
  std::ignore = directory.write("step.csv", "x,z\n0,0\n1,0\n1,0.2\n2,0.2\n");
  ASSERT_EQ(run(directory, train_briefly + " --course step.csv").status, 0);
  std::filesystem::create_symlink("run/trained-robot.toml", directory / "link.toml");
  for (const char* input :
       {"--settings run/settings.toml", "--robot link.toml", "--course run/trained-course-1.csv"}) {
    EXPECT_THAT(run_refused(directory, train_briefly + " --overwrite " + input),
                HasSubstr("is also an input"));
  }
  EXPECT_THAT(
      run_refused(directory, "train --out run --resume --steps 4096 --settings run/settings.toml"),
      HasSubstr("is also an input"));

  // The run was trained without a reflex.
  std::ignore = directory.write("run/reflex.json", "learned from the user's logs");
  EXPECT_THAT(run_refused(directory, train_briefly + " --overwrite"),
              HasSubstr("reflex.json belongs to no run"));
  std::filesystem::remove(directory / "run/reflex.json");

  std::filesystem::remove(directory / "run/checkpoint.json");
  EXPECT_THAT(run_refused(directory, "train --out run --resume"), HasSubstr("belongs to no run"));
}

TEST(TrainCommand, OverwriteKeepsTheOldRunUntilTheNewOneFinishes) {
  const Scratch directory;
  std::ignore = directory.write("step.csv", "x,z\n0,0\n1,0\n1,0.2\n2,0.2\n");
  ASSERT_EQ(run(directory, train_briefly + " --course step.csv").status, 0);
  const auto old_files = read_tree(directory / "run");
  Json result;
  for (const int signal : {SIGKILL, SIGINT}) {
    Program training(directory, "train --steps 1e10 --seed 2 --out run --overwrite --json" + small);
    ASSERT_TRUE(training.wait_for("It replaces the run in run when it finishes"));
    const Exit exit = training.stop(signal);
    for (const auto& [name, contents] : old_files)
      EXPECT_TRUE(directory.read("run/" + name) == contents) << name;
    if (signal == SIGINT) result = exit.json();
  }
  EXPECT_EQ(result["policy"], "run/.grouser-replacement/policy.json");

  auto expected_files = read_tree(directory / "run/.grouser-replacement");
  const int saved_decisions = result["decisions"];
  result =
      run(directory, fmt::format("train --out run --resume --json --steps {}", saved_decisions))
          .json();
  EXPECT_EQ(result["policy"], "run/policy.json");
  expected_files["settings.toml"] =
      replaced(expected_files["settings.toml"], "10000000000", std::to_string(saved_decisions));
  auto files = read_tree(directory / "run");
  // Resuming adds to the checkpoint's seconds.
  EXPECT_EQ(files.erase("checkpoint.json"), expected_files.erase("checkpoint.json"));
  EXPECT_TRUE(files == expected_files);
  EXPECT_FALSE(is_present(directory / "run/.grouser-replacement"));
}

TEST(TrainCommand, KillDuringReplacementLeavesAPolicyAndResumeCompletesIt) {
  const Scratch directory;
  const std::string train = "train --steps 2048 --threads 1" + small;
  ASSERT_EQ(run(directory, train + " --out old").status, 0);
  ASSERT_EQ(run(directory, train + " --seed 2 --out new").status, 0);
  Random random(1);
  for (int attempt = 0; attempt < 6; ++attempt) {
    std::filesystem::remove_all(directory / "run");
    std::filesystem::copy(directory / "old", directory / "run",
                          std::filesystem::copy_options::recursive);
    Program training(directory, train + " --seed 2 --out run --overwrite");
    ASSERT_TRUE(training.wait_for("100%"));  // The replacement follows this line.
    usleep(random.between(0, 3000));
    training.stop(SIGKILL);
    const std::string policy = directory.read("run/policy.json");
    EXPECT_TRUE(policy == directory.read("old/policy.json") ||
                policy == directory.read("new/policy.json"));
    const Exit resumed = run(directory, "train --out run --resume");
    ASSERT_EQ(resumed.status, 0) << resumed.err;
    for (const std::string name : {"/policy.json", "/settings.toml"})
      EXPECT_TRUE(directory.read("run" + name) == directory.read("new" + name)) << name;
  }
}

TEST(ExportCommand, DoesNotOverwriteItsInputs) {
  const Scratch directory;
  std::filesystem::copy(GROUSER_SOURCE "/policies/nubot.json", directory / "policy.json");
  std::filesystem::copy(GROUSER_SOURCE "/robots/nubot.toml", directory / "robot.toml");
  std::filesystem::create_symlink("policy.json", directory / "link.onnx");
  const std::string command = "export policy.json --robot robot.toml --overwrite --onnx ";
  for (const char* output : {"./policy.json", "robot.toml", "link.onnx"})
    EXPECT_THAT(run_refused(directory, command + output), HasSubstr("is also an input"));
}

}  // namespace
}  // namespace grouser
