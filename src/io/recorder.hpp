#pragma once

#include <condition_variable>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>

namespace grouser {

/// Writes the rows of a record on a thread of its own, so that a slow or full disk never delays
/// control. A long drive goes into numbered parts. When a write would take the directory's records
/// past `max_bytes`, the oldest parts of any drive are removed. A file counts as a record only if
/// it has both a generated name and the record signature; no other file is removed or replaced.
class Recorder {
 public:
  /// Rows wait in memory up to this many bytes. Beyond it they are dropped, and the record says so.
  static constexpr std::size_t max_backlog = 32 << 20;

  /// `name` is YYYYMMDD-HHMMSS-PID, with an optional -N. `warn` is called on the writing thread,
  /// when writing starts to fail and when records are removed.
  Recorder(std::filesystem::path folder, std::string name, std::uintmax_t max_bytes,
           std::function<void(const std::string&)> warn);

  /// Never waits for the disk.
  void add(std::string_view row);

  [[nodiscard]] std::filesystem::path path_of(int part) const;

 private:
  void work(const std::stop_token& stop);
  void write(std::string_view rows);
  void begin_part();
  /// Writes `text` to the open part. Returns false, with errno set, on failure.
  bool append(std::string_view text);
  /// Removes the oldest records until `byte_count` more bytes fit in `max_bytes_`.
  void reserve_bytes(std::uintmax_t byte_count);

  std::filesystem::path folder_;
  std::string name_;
  std::uintmax_t max_bytes_;
  std::function<void(const std::string&)> warn_;

  // Of the writing thread.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  std::uintmax_t part_bytes_ = 0;
  std::uintmax_t bytes_until_scan_ = 0;  ///< May be written before the directory is listed again.
  int part_ = 1;
  bool failing_ = false;

  std::mutex mutex_;  ///< Held only to append to the backlog or to swap it.
  std::condition_variable_any wake_;
  std::string backlog_;
  bool dropping_ = false;
  std::jthread writer_;  ///< Last, so that it finishes before the rest is destroyed.
};

}  // namespace grouser
