#include "base/files.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t count_entries(const Scratch& directory) {
  return std::ranges::distance(fs::directory_iterator(directory / ""));
}

TEST(WriteFile, FailedWriteKeepsTheOldContentsAndLeavesNoTemporaryFile) {
  const Scratch directory;
  const std::string path = directory.write("file", "old");
  rlimit original_limit = {};
  getrlimit(RLIMIT_FSIZE, &original_limit);
  const rlimit small_limit = {4, original_limit.rlim_max};
  const auto original_handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small_limit);
  const std::string error_message = error_of([&] { write_file(path, "more than four bytes"); });
  setrlimit(RLIMIT_FSIZE, &original_limit);
  std::signal(SIGXFSZ, original_handler);

  EXPECT_THAT(error_message, HasSubstr("File too large"));
  EXPECT_EQ(directory.read("file"), "old");
  EXPECT_EQ(count_entries(directory), 1);
}

TEST(WriteFile, KeepsFilesThatAreNamedLikeItsTemporaryFile) {
  const Scratch directory;
  const std::array names = {"file.partial", ".grouser-1.partial"};
  for (const char* name : names) std::ignore = directory.write(name, "user data");
  fs::create_symlink("file.partial", directory / ".grouser-2.partial");
  write_file(directory / "file", "new");
  EXPECT_EQ(directory.read("file"), "new");
  for (const char* name : names) EXPECT_EQ(directory.read(name), "user data");
  EXPECT_EQ(count_entries(directory), 4);
}

TEST(WriteFile, AcceptsTheLongestFileName) {
  const Scratch directory;
  const std::string name(NAME_MAX, 'x');
  write_file(directory / name, "new");
  EXPECT_EQ(directory.read(name), "new");
}

TEST(WriteFile, WritesThroughSymbolicLinksAndKeepsPermissions) {
  const Scratch directory;
  fs::create_directory(directory / "sub");
  fs::create_symlink("../target", directory / "sub/link");
  fs::create_symlink("sub/link", directory / "link");
  write_file(directory / "link", "created");
  EXPECT_EQ(directory.read("target"), "created");

  fs::permissions(directory / "target", fs::perms::owner_all);
  write_file(directory / "link", "replaced");
  EXPECT_EQ(directory.read("target"), "replaced");
  EXPECT_EQ(fs::status(directory / "target").permissions(), fs::perms::owner_all);
  EXPECT_TRUE(fs::is_symlink(directory / "link"));
}

TEST(WriteFile, RejectsANamedPipeAndALinkCycle) {
  const Scratch directory;
  ASSERT_EQ(mkfifo((directory / "pipe").c_str(), 0600), 0);
  fs::create_symlink("cycle", directory / "cycle");
  EXPECT_THAT(error_of([&] { write_file(directory / "pipe", ""); }), HasSubstr("name of a file"));
  EXPECT_THAT(error_of([&] { write_file(directory / "cycle", ""); }), HasSubstr("symbolic links"));
  EXPECT_TRUE(fs::is_fifo(directory / "pipe"));
}

TEST(CheckFree, RejectsAnInputUnderEveryName) {
  const Scratch directory;
  const std::string input = directory.write("input", "data");
  fs::create_symlink("input", directory / "symbolic");
  fs::create_hard_link(input, directory / "hard");
  fs::create_directory(directory / "sub");
  fs::create_directory_symlink("..", directory / "sub/up");
  const std::array names = {"input", "./input", "sub/../input", "sub/up/input", "symbolic", "hard"};
  for (const char* output_name : names) {
    for (const char* input_name : names) {
      const std::array<std::string, 3> inputs = {"", "nubot", directory / input_name};
      for (const bool overwrite : {false, true}) {
        EXPECT_THAT(error_of([&] { check_free(directory / output_name, overwrite, inputs); }),
                    HasSubstr("is also an input"));
      }
    }
  }
}

TEST(CheckFree, RequiresOverwriteOnlyForANonEmptyFile) {
  const Scratch directory;
  const auto check = [&](const std::string& path, bool overwrite) {
    return error_of([&] { check_free(path, overwrite); });
  };
  EXPECT_EQ(check(directory / "new", false), "no error");
  EXPECT_EQ(check(directory.write("empty", ""), false), "no error");
  EXPECT_THAT(check(directory.write("used", "data"), false), HasSubstr("add --overwrite"));
  EXPECT_EQ(check(directory / "used", true), "no error");
  fs::create_symlink("missing/file", directory / "link");
  EXPECT_THAT(check(directory / "link", true), HasSubstr("No such file or directory"));
}

}  // namespace
}  // namespace grouser
