#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "import/point_file.hpp"

namespace grouser {

/// How to take a file's coordinates. A DAE file states its own unit, which `units` then scales.
struct MeshFrame {
  std::string units = "auto";  ///< Metres, but unlike "m" subject to a check for centimetres.
  std::string up = "auto";     ///< A signed axis. "auto" is what a DAE file states, or else z.
  /// The orientation of the file's frame in a level one, applied after `up`: "ROLL,PITCH,YAW" in
  /// degrees as in a URDF, or a quaternion "X,Y,Z,W". Empty is the identity.
  std::string rotation = {};

  bool operator==(const MeshFrame&) const = default;

  /// The flags --units, --up and --rotation.
  std::vector<Field> fields();

  /// The length of one unit.
  [[nodiscard]] double metres() const;
  /// Scales to metres and rotates so that z is up. Throws InputError if `rotation` is invalid.
  [[nodiscard]] std::array<double, 3> convert(const std::array<double, 3>& point) const;
  void convert(Mesh& mesh) const;
  /// "; try --units X" for the unit that brings `size`, in metres as converted, nearest to `usual`.
  [[nodiscard]] std::string better_units(double size, double usual) const;
};

/// An STL, OBJ, DAE, PLY or PCD file, converted by `frame`. A mesh has only the vertices that its
/// triangles use, each once. Throws InputError.
PointFile read_point_file(const std::filesystem::path& path, const MeshFrame& frame);

/// An STL, OBJ, DAE or PLY file, with identical vertices joined. Throws InputError.
Mesh read_triangles(const std::filesystem::path& path, const MeshFrame& frame);

}  // namespace grouser
