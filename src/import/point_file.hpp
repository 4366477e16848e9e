// The parsers of meshes and point clouds. Coordinates may be too large for floats.
#pragma once

#include <string>
#include <string_view>

#include "model/mesh.hpp"

namespace grouser {

/// A cloud, or a mesh if it has triangles, in the file's units and axes.
struct PointFile {
  std::array<double, 3> origin = {0, 0, 0};  ///< The vertices are counted from here.
  Mesh mesh;
  bool has_origin = false;

  /// Puts the origin at the first finite point, unless that is near enough to zero.
  void add(const std::array<double, 3>& point);
  /// Leaves out what stands for a ray with no return: NaN, infinity or zero.
  void add_return(const std::array<double, 3>& point);
};

/// ASCII, binary or compressed. Throws InputError.
PointFile parse_pcd(std::string_view bytes, const std::string& source);
/// ASCII, or binary in either byte order. Throws InputError.
PointFile parse_ply(std::string_view bytes, const std::string& source);
/// A file without faces is a cloud. Throws InputError.
PointFile parse_obj(std::string_view bytes, const std::string& source);
/// ASCII or binary. `origin` stays zero. Throws InputError.
PointFile parse_stl(std::string_view bytes, const std::string& source);
/// Scaled by the file's <unit>. With `apply_up_axis`, its <up_axis> becomes z. Throws InputError.
PointFile parse_collada(std::string_view bytes, const std::string& source, bool apply_up_axis);

}  // namespace grouser
