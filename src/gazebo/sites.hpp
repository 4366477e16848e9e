// What `--course` names, for Gazebo.
#pragma once

#include <functional>

#include "gazebo/site.hpp"
#include "import/cut.hpp"

namespace grouser {

struct SiteSource {
  CourseSource course;
  /// If absent, the course is a side profile, and is extruded.
  std::function<Site(Random&)> build = {};
  std::vector<std::string> notes = {};  ///< What a user should know of a mesh's line.
};

/// How to take a terrain mesh, and where to cross it.
struct MeshRoute {
  MeshFrame frame;
  LineFlags line;

  std::vector<Field> fields();
};

bool is_mesh(const std::string& path);
/// Whether only a 3D engine can run the course of that name.
bool needs_3d(const std::string& name_or_path);

/// What `find_courses` finds, a built-in 3D course, or a mesh file. Throws InputError.
std::vector<SiteSource> find_sites(const std::string& name_or_path, const Robot& robot,
                                   const MeshRoute& route);

}  // namespace grouser
