#include "io/recorder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <regex>

#include "io/log_file.hpp"
#include "io/record.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

constexpr int parts_in_cap = 4;
/// Between writes, so that a fast sender does not pay for waking the writer at every row.
constexpr std::chrono::milliseconds least_pause(2);
/// Other drives may write to the same directory, so it is listed at least this often per cap.
constexpr int scans_per_cap = 100;

struct RecordFile {
  fs::path path;
  fs::file_time_type write_time;
  std::uintmax_t byte_count;
  bool is_open;  ///< A recorder, of any process, is writing it.
};

/// The parts that recorders wrote in `directory`, oldest first. One that was renamed is the user's.
std::vector<RecordFile> list_record_files(const fs::path& directory) {
  const std::regex generated_name(R"(drive-\d{8}-\d{6}-\d+(-\d+)?\.(\d{3}|[1-9]\d{3,})\.csv)");
  std::vector<RecordFile> records;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    if (entry.is_symlink(error) || !entry.is_regular_file(error) ||
        !std::regex_match(entry.path().filename().string(), generated_name))
      continue;
    const int descriptor = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) continue;
    std::string prefix(record_signature.size(), '\0');
    const bool has_signature =
        read(descriptor, prefix.data(), prefix.size()) > 0 && prefix == record_signature;
    const bool is_open = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    RecordFile record = {entry.path(), entry.last_write_time(error), entry.file_size(error),
                         is_open};
    if (has_signature && !error) records.push_back(std::move(record));
  }
  std::ranges::sort(records, {},
                    [](const RecordFile& file) { return std::tie(file.write_time, file.path); });
  return records;
}

}  // namespace

Recorder::Recorder(fs::path folder, std::string name, std::uintmax_t max_bytes,
                   std::function<void(const std::string&)> warn)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      max_bytes_(max_bytes),
      warn_(std::move(warn)),
      writer_([this](const std::stop_token& stop) { work(stop); }) {}

fs::path Recorder::path_of(int part) const {
  return folder_ / fmt::format("drive-{}.{:03}.csv", name_, part);
}

void Recorder::add(std::string_view row) {
  bool first = false;
  {
    const std::scoped_lock lock(mutex_);
    first = backlog_.empty();
    if (backlog_.capacity() < max_backlog) backlog_.reserve(max_backlog);  // Growing would copy it.
    const bool full = backlog_.size() + row.size() + 64 > max_backlog;
    if (!full) backlog_ += row;
    if (full && !dropping_) backlog_ += "# The disk was too slow: rows are missing here.\n";
    dropping_ = full;
  }
  if (first) wake_.notify_one();
}

void Recorder::work(const std::stop_token& stop) {
  std::string rows;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      if (!wake_.wait(lock, stop, [&] { return !backlog_.empty(); })) return;
      rows.swap(backlog_);
    }
    write(rows);
    rows.clear();
    std::this_thread::sleep_for(least_pause);
  }
}

void Recorder::write(std::string_view rows) {
  while (!rows.empty()) {
    const std::uintmax_t part_size = max_bytes_ / parts_in_cap;
    if (!file_ || part_bytes_ + rows.find('\n') >= part_size) begin_part();
    // Whole rows, as many as fit, and one at least.
    const std::size_t fitting =
        rows.substr(0, part_size - std::min(part_bytes_, part_size)).rfind('\n') + 1;
    const std::size_t size = fitting > 0 ? fitting : rows.find('\n') + 1;
    if (!file_ || !append(rows.substr(0, size))) {
      if (!failing_)
        warn_(fmt::format("cannot write {}: {}", path_of(part_).string(), std::strerror(errno)));
      // The part may end in half a row, so a new one begins when the disk has room again.
      failing_ = true;
      file_.reset();
      return;
    }
    failing_ = false;
    part_bytes_ += size;
    rows.remove_prefix(size);
  }
}

void Recorder::begin_part() {
  const std::string header = record_header();
  file_.reset();
  std::error_code ignored;  // Opening the file reports it.
  if (part_bytes_ > header.size()) {
    ++part_;
  } else if (part_bytes_ > 0) {
    fs::remove(path_of(part_), ignored);  // Its first write failed.
  }
  part_bytes_ = 0;
  fs::create_directories(folder_, ignored);
  // A robot without a battery-backed clock can repeat the name of an earlier drive.
  const int expected_part = part_;
  while (fs::exists(fs::symlink_status(path_of(part_), ignored))) ++part_;
  if (part_ != expected_part) {
    warn_(fmt::format("{} already exists, so the record is written to {}",
                      path_of(expected_part).string(), path_of(part_).string()));
  }
  file_ = {std::fopen(path_of(part_).c_str(), "wbxe"),
           [](std::FILE* file) { return std::fclose(file); }};
  if (!file_) return;
  flock(fileno(file_.get()), LOCK_SH);  // Keeps every recorder from removing it while it is open.
  part_bytes_ = header.size();
  const char* gap_marker = failing_ ? "# Writing failed: rows are missing here.\n" : "";
  if (!append(header + gap_marker)) file_.reset();
}

bool Recorder::append(std::string_view text) {
  reserve_bytes(text.size());
  return std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size() &&
         std::fflush(file_.get()) == 0;
}

void Recorder::reserve_bytes(std::uintmax_t byte_count) {
  if (byte_count <= bytes_until_scan_) {
    bytes_until_scan_ -= byte_count;
    return;
  }
  const std::vector<RecordFile> records = list_record_files(folder_);
  std::uintmax_t total_bytes = byte_count;
  for (const RecordFile& record : records) total_bytes += record.byte_count;
  std::vector<std::string> removed_names;
  for (std::error_code ignored; const RecordFile& record : records) {
    if (total_bytes <= max_bytes_) break;
    if (record.is_open || !fs::remove(record.path, ignored)) continue;
    total_bytes -= record.byte_count;
    removed_names.push_back(record.path.filename());
  }
  // If nothing more can be removed, listing again before each write would not help.
  const std::uintmax_t scan_interval = max_bytes_ / scans_per_cap;
  bytes_until_scan_ =
      total_bytes > max_bytes_ ? scan_interval : std::min(max_bytes_ - total_bytes, scan_interval);
  if (removed_names.empty()) return;
  warn_(fmt::format("the records in {} reached --record-limit-mb ({:g}); removed the oldest: {}",
                    folder_.string(), max_bytes_ / 1e6, fmt::join(removed_names, ", ")));
}

}  // namespace grouser
