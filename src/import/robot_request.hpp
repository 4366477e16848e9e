#pragma once

#include "import/outputs.hpp"

namespace grouser {

/// What a user tells `grouser import robot`, besides the file.
struct RobotRequest {
  Destination destination;
  std::string ros2;
  std::string forward = "x";
  std::string up = "z";
  bool skip_missing_meshes = false;
  bool json = false;
  std::vector<std::string> pose;
  std::vector<std::string> flippers;
  std::vector<std::string> mesh_folders;
  std::vector<std::string> meshes;
  std::vector<std::string> figures;
  std::vector<std::string> xacro_arguments;

  /// A flag that may repeat.
  struct List {
    std::string key;
    std::vector<std::string>* words;
    std::string help;
  };

  std::vector<Field> fields();
  std::vector<List> lists();
};

/// Splits words `key=value` that were given with `flag`. Throws InputError.
std::vector<Entry> entries_in(std::span<const std::string> words, const std::string& flag);

}  // namespace grouser
