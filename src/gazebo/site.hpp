// The ground in 3D.
#pragma once

#include "eval/referee.hpp"
#include "model/course_source.hpp"
#include "model/mesh.hpp"
#include "perception/transform.hpp"

namespace grouser {

/// Ground that is crossed along the x axis. A level floor lies under its lowest point.
struct Site {
  Mesh mesh;
  std::shared_ptr<const Course> profile;  ///< Along the x axis.
  Lines lines = {};
  /// The highest ground under a robot on the finish line, if that is not level to the end.
  std::optional<float> finish_ground = {};
  std::vector<std::string> notes = {};  ///< On the line that was cut through a mesh.
};

/// A side profile, made wide enough that no robot that holds its heading falls off a side.
Site extrude(std::shared_ptr<const Course> course, const Robot& robot);

void add_box(Mesh& mesh, const Transform& pose, const Position& size);

/// As a binary STL file.
std::string stl_of(const Mesh& mesh);

}  // namespace grouser
