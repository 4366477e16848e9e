#include "io/recorder.hpp"

#include <rapidcheck.h>

#include <future>

#include "io/record.hpp"
#include "program.hpp"

namespace grouser {
namespace {

constexpr std::uintmax_t large_limit = 1'000'000'000;
const std::string drive_name = "20270102-120000-7";
const std::string first_part = "drive-" + drive_name + ".001.csv";

std::string make_row(std::size_t byte_count) { return std::string(byte_count - 1, '0') + '\n'; }

/// Writes a record of `byte_count` bytes that was last modified `age_hours` ago.
std::string write_record(const Scratch& directory, const std::string& name, std::size_t byte_count,
                         int age_hours) {
  std::string path =
      directory.write(name, record_header() + make_row(byte_count - record_header().size()));
  std::filesystem::last_write_time(
      path, std::filesystem::file_time_type::clock::now() - std::chrono::hours(age_hours));
  return path;
}

/// Records `row_count` rows of 1,000 bytes, and returns the warnings.
std::string record_rows(const Scratch& directory, std::uintmax_t max_bytes, int row_count,
                        const std::string& name = drive_name) {
  std::string warnings;
  {
    Recorder recorder(directory / "", name, max_bytes,
                      [&](const std::string& warning) { warnings += warning + '\n'; });
    for (int row = 0; row < row_count; ++row) recorder.add(make_row(1000));
  }
  return warnings;
}

std::uintmax_t sum_file_sizes(const Scratch& directory) {
  std::uintmax_t byte_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(directory / ""))
    byte_count += entry.file_size();
  return byte_count;
}

TEST(Recorder, MarksTheRowsThatAFailedWriteLost) {
  const Scratch directory;
  const std::string obstacle = directory.write("records", "a file where the directory should be");
  std::promise<void> warned;
  {
    Recorder recorder(directory / "records", drive_name, large_limit,
                      [&](const std::string& /*warning*/) { warned.set_value(); });
    recorder.add("lost\n");
    warned.get_future().wait();
    std::filesystem::remove(obstacle);
    recorder.add("kept\n");
  }
  EXPECT_EQ(directory.read("records/" + first_part),
            record_header() + "# Writing failed: rows are missing here.\nkept\n");
}

TEST(Recorder, AddDoesNotWaitForABlockedWriterAndMarksDroppedRows) {
  const Scratch directory;
  std::ignore = directory.write(first_part, "causes the warning that blocks the writer");
  const std::string row = make_row(1000);
  std::promise<void> unblocked;
  {
    Recorder recorder(directory / "", drive_name, large_limit,
                      [&](const std::string& /*warning*/) { unblocked.get_future().wait(); });
    // The writer may take one backlog with it before it blocks.
    for (std::size_t sent = 0; sent < 3 * Recorder::max_backlog; sent += row.size())
      recorder.add(row);
    unblocked.set_value();
  }
  const std::string text = directory.read(replaced(first_part, "001", "002"));
  EXPECT_TRUE(text.starts_with(record_header() + row));
  EXPECT_TRUE(text.ends_with(row + "# The disk was too slow: rows are missing here.\n"));
  EXPECT_LT(text.size(), 2 * Recorder::max_backlog + row.size());
}

TEST(Recorder, DoesNotReplaceARecordWithTheSameName) {
  const Scratch directory;
  const std::string earlier_path = write_record(directory, first_part, 5000, 1);
  EXPECT_THAT(record_rows(directory, large_limit, 1), HasSubstr(".001.csv already exists"));
  EXPECT_EQ(std::filesystem::file_size(earlier_path), 5000);
  EXPECT_EQ(directory.read(replaced(first_part, "001", "002")), record_header() + make_row(1000));
}

TEST(Recorder, RotationRemovesOnlyFilesWithAGeneratedNameAndTheSignature) {
  const Scratch directory;
  const std::string old_record =
      write_record(directory, "drive-20260101-000000-1.001.csv", 5000, 1);
  std::vector<std::string> user_paths = {
      directory.write("drive-20260101-000000-2.001.csv", "t,pitch\n0,0\n")};
  for (const char* name :
       {"drive-accident.2026.csv", "drive-20260101-000000-1-crash.001.csv",
        "drive-20260101-000000-1.001.csv.bak", "drive-20260101-000000-1.001 (copy).csv"})
    user_paths.push_back(write_record(directory, name, 5000, 2));
  user_paths.push_back(directory / "drive-20260101-000000-3.001.csv");
  std::filesystem::create_symlink("drive-accident.2026.csv", user_paths.back());

  record_rows(directory, 40'000, 200);
  EXPECT_FALSE(is_present(old_record));
  for (const std::string& path : user_paths) EXPECT_TRUE(is_present(path)) << path;
}

TEST(Recorder, RotationStartsAtTheLimitAndNamesTheRemovedFiles) {
  EXPECT_TRUE(rc::check([] {
    constexpr std::uintmax_t max_bytes = 100'000;
    const Scratch directory;
    const auto sizes = *rc::gen::container<std::vector<int>>(
        *rc::gen::inRange(3, 6), rc::gen::resize(100, rc::gen::inRange(12'000, 20'000)));
    std::vector<std::string> names;
    for (const int size : sizes) {
      // Names descend while times ascend, since age is decided by the time.
      names.push_back(fmt::format("drive-20260101-000000-{}.001.csv", 9 - names.size()));
      write_record(directory, names.back(), size, 10 - names.size());
    }
    const int row_count = *rc::gen::resize(100, rc::gen::inRange(1, 24));  // They fit in one part.
    std::uintmax_t expected_bytes =
        sum_file_sizes(directory) + record_header().size() + 1000 * row_count;

    const std::string warnings = record_rows(directory, max_bytes, row_count);
    for (std::size_t index = 0; index < names.size(); ++index) {
      const bool must_remove = expected_bytes > max_bytes;
      RC_ASSERT(is_present(directory / names[index]) != must_remove);
      RC_ASSERT(warnings.contains(names[index]) == must_remove);
      if (must_remove) expected_bytes -= sizes[index];
    }
    RC_ASSERT(sum_file_sizes(directory) == expected_bytes);
  }));
}

TEST(Recorder, RotationKeepsThePartThatAnotherDriveHasOpen) {
  const Scratch directory;
  Recorder other(directory / "", drive_name, large_limit, [](const std::string& /*warning*/) {});
  other.add("row\n");
  while (!is_present(other.path_of(1)) || !directory.read(first_part).ends_with("row\n"))
    std::this_thread::yield();
  EXPECT_THAT(record_rows(directory, 40'000, 200, "20270102-120001-8"), HasSubstr("removed"));
  EXPECT_TRUE(is_present(other.path_of(1)));
  EXPECT_LE(sum_file_sizes(directory), 40'000);
}

}  // namespace
}  // namespace grouser
