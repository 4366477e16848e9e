#include "robot_import/mesh_finder.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

/// Where ROS and Gazebo look for packages and models.
std::vector<fs::path> folders_of_environment() {
  std::vector<fs::path> folders;
  for (const char* name : {"AMENT_PREFIX_PATH", "ROS_PACKAGE_PATH", "GZ_SIM_RESOURCE_PATH",
                           "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH"}) {
    const char* value = std::getenv(name);
    std::istringstream list(value != nullptr ? value : "");
    for (std::string folder; std::getline(list, folder, ':');)
      folders.insert(folders.end(), {folder, fs::path(folder) / "share"});
  }
  return folders;
}

/// The one file in `folder` with that name in any letter case, or else with a prefix before it.
std::optional<fs::path> namesake(const fs::path& folder, const std::string& name) {
  std::vector<fs::path> prefixed;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string other = lower_case(entry.path().filename());
    if (other == name) return entry.path();
    if (other.ends_with("_" + name)) prefixed.push_back(entry.path());
  }
  return prefixed.size() == 1 ? std::optional(prefixed[0]) : std::nullopt;
}

}  // namespace

MeshFinder::MeshFinder(std::span<const std::string> folders, std::vector<Entry> files)
    : folders_(folders.begin(), folders.end()), files_(std::move(files)) {
  for (const fs::path& folder : folders_) {
    if (!is_present(folder)) throw InputError("--mesh-path: {} is not there", folder.string());
  }
  for (const Entry& file : files_) {
    if (!is_present(file.value)) throw InputError("--mesh: {} is not there", file.value);
    input_files_.insert(file.value);
  }
}

/// A package's directory need not have its name.
bool MeshFinder::is_package(const fs::path& directory, const std::string& name) {
  const fs::path manifest = directory / "package.xml";
  if (!is_present(manifest)) return false;
  input_files_.insert(manifest);
  return read_file(manifest, mebibyte).contains("<name>" + name + "</name>");
}

std::vector<fs::path> MeshFinder::places_for(const std::string& address, const fs::path& home) {
  const std::size_t mark = address.find("://");
  const std::string scheme = mark == std::string::npos ? "" : address.substr(0, mark);
  const std::string rest = scheme.empty() ? address : address.substr(mark + 3);
  const bool packaged = scheme == "package" || scheme == "model";
  if (!packaged && !scheme.empty() && scheme != "file") return {};

  const std::string package = packaged ? rest.substr(0, rest.find('/')) : "";
  const std::string inside =
      packaged ? rest.substr(std::min(package.size() + 1, rest.size())) : rest;
  std::vector<fs::path> places;
  if (!packaged) places.push_back(home / rest);
  for (const fs::path& folder : folders_) {
    places.push_back(folder / rest);
    if (!inside.empty()) places.push_back(folder / inside);
  }
  if (!packaged) return places;
  for (fs::path above = home;; above = above.parent_path()) {
    places.push_back(is_package(above, package) ? above / inside : above / rest);
    if (above == above.parent_path()) break;
  }
  for (const fs::path& folder : folders_of_environment()) places.push_back(folder / rest);
  return places;
}

std::optional<MeshFinder::Found> MeshFinder::find(const std::string& address,
                                                  const fs::path& home) {
  const auto [entry, is_new] = results_.try_emplace({address, home});
  if (is_new) entry->second = search(address, home);
  if (entry->second) input_files_.insert(entry->second->path);
  return entry->second;
}

std::optional<MeshFinder::Found> MeshFinder::search(const std::string& address,
                                                    const fs::path& home) {
  for (const Entry& file : files_) {
    if (("/" + address).ends_with("/" + file.key)) return Found{file.value, false};
  }
  const std::vector<fs::path> places = places_for(address, home);
  const auto place = std::ranges::find_if(places, is_present);
  if (place != places.end()) return Found{*place, false};

  std::vector<fs::path> near = folders_;
  near.insert(near.end(), {home, home / "meshes", home.parent_path() / "meshes"});
  const std::string name = lower_case(address.substr(address.find_last_of("/\\") + 1));
  for (const fs::path& folder : near) {
    if (const auto path = namesake(folder, name)) return Found{*path, true};
  }
  return std::nullopt;
}

}  // namespace grouser
