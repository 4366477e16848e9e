// Ground in three dimensions, from any kind of file. Metres, with z up.
#pragma once

#include <optional>

#include "import/height_image.hpp"
#include "import/mesh_file.hpp"
#include "perception/transform.hpp"

namespace grouser {

struct Terrain {
  enum class Kind { mesh, cloud, image };

  Kind kind = Kind::mesh;
  std::string source;
  Position origin = {0, 0, 0};  ///< All else is counted from here, so that floats will do.
  Mesh mesh;                    ///< A cloud has only vertices.
  HeightImage image;
  Vec3<float> low = {0, 0, 0};  ///< The corners of its box, less a cloud's outliers.
  Vec3<float> high = {0, 0, 0};
  /// The height of a floor that it stands on, which is the ground wherever it has none.
  std::optional<float> floor;
};

/// A mesh that has an underside at its lowest stands on a floor there.
Terrain terrain_of(Mesh mesh, std::string source);

/// STL, OBJ, DAE, PLY, PCD or PNG, by the file's extension. Throws InputError.
Terrain read_terrain(const std::filesystem::path& path, const MeshFrame& frame,
                     const ImageScale& scale);

/// Throws InputError, with the flag to try, if the units or the up axis cannot be right. A user who
/// `gave_line` has read coordinates off the file, and so is believed about a large site, unless
/// it has no detail and no unit was given.
void check_plausible(const Terrain& terrain, const MeshFrame& frame, bool gave_line);

/// Whether a cloud has ground only above its origin. That is typical of a map whose frame is the
/// first pose of an upside-down sensor.
bool appears_inverted(const Terrain& terrain);

/// Whether a triangle faces down.
inline bool is_underside(const Vec3<float>& a, const Vec3<float>& b, const Vec3<float>& c) {
  const Vec3<float> normal = cross(b - a, c - a);
  return normal.z < -0.1F * length(normal);
}

inline Vec3<float> vector_of(const std::array<float, 3>& vertex) {
  return {vertex[0], vertex[1], vertex[2]};
}

}  // namespace grouser
