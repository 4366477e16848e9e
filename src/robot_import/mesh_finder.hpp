#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "base/settings.hpp"

namespace grouser {

/// Turns the addresses in a description into local files. It never fetches one.
class MeshFinder {
 public:
  struct Found {
    std::filesystem::path path;
    bool guessed;  ///< Only its name matches.
  };

  /// `folders` and `files` are the user's --mesh-path and --mesh. Throws InputError if one is not
  /// there.
  MeshFinder(std::span<const std::string> folders, std::vector<Entry> files);

  /// `address` is a path, or begins with package://, model:// or file://, and stands in a file in
  /// the folder `home`.
  std::optional<Found> find(const std::string& address, const std::filesystem::path& home);

  /// Every file that was given, found or read so far.
  [[nodiscard]] const std::set<std::string>& get_input_files() const { return input_files_; }

 private:
  std::optional<Found> search(const std::string& address, const std::filesystem::path& home);
  std::vector<std::filesystem::path> places_for(const std::string& address,
                                                const std::filesystem::path& home);
  bool is_package(const std::filesystem::path& directory, const std::string& name);

  std::vector<std::filesystem::path> folders_;
  std::vector<Entry> files_;
  std::map<std::pair<std::string, std::filesystem::path>, std::optional<Found>> results_;
  std::set<std::string> input_files_;
};

}  // namespace grouser
