#include "import/terrain.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/median.hpp"
#include "base/table.hpp"
#include "import/columns.hpp"
#include "model/course_units.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_image_file_size = 1024 * mebibyte;
/// Fewer points are the corners of a mesh without its faces, and too few to sample a surface.
constexpr std::size_t min_cloud_points = 64;

/// A cloud's box is that of a sample, less a thousandth at each end.
void measure(Terrain& terrain) {
  const auto& vertices = terrain.mesh.vertices;
  const bool cloud = terrain.kind == Terrain::Kind::cloud;
  constexpr std::size_t sample_size = 100'000;
  const std::size_t count = cloud ? std::min(vertices.size(), sample_size) : vertices.size();
  std::array<float, 3> low = {};
  std::array<float, 3> high = {};
  std::vector<float> values(count);
  for (int axis = 0; axis < 3; ++axis) {
    // A large prime for a stride does not fall into step with the rows of a scan.
    const std::size_t stride = count < vertices.size() ? 2'147'483'647 : 1;
    for (std::size_t i = 0; i < count; ++i)
      values[i] = vertices[i * stride % vertices.size()][axis];
    const auto ranked = [&](std::size_t rank) {
      std::nth_element(values.begin(), values.begin() + rank, values.end());
      return values[rank];
    };
    const std::size_t outliers = cloud ? count / 1000 : 0;
    low[axis] = ranked(outliers);
    high[axis] = ranked(count - 1 - outliers);
  }
  terrain.low = vector_of(low);
  terrain.high = vector_of(high);
}

bool has_feet(const Terrain& terrain) {
  constexpr float level = 2e-3;  // m
  return std::ranges::any_of(terrain.mesh.triangles, [&](const auto& corners) {
    const auto corner = [&](int i) { return vector_of(terrain.mesh.vertices[corners[i]]); };
    return std::max({corner(0).z, corner(1).z, corner(2).z}) < terrain.low.z + level &&
           is_underside(corner(0), corner(1), corner(2));
  });
}

Terrain terrain_of(HeightImage image, const std::string& source) {
  Terrain terrain;
  terrain.kind = Terrain::Kind::image;
  terrain.source = source;
  terrain.low.z = INFINITY;
  terrain.high = {image.columns * image.pixel, image.rows * image.pixel, 0};
  for (const float height : image.heights) {
    if (height < terrain.low.z) terrain.low.z = height;
    if (height > terrain.high.z) terrain.high.z = height;
  }
  if (std::isinf(terrain.low.z)) throw InputError("{}: no pixel has a known height", source);
  terrain.image = std::move(image);
  return terrain;
}

/// The typical distance between neighbouring vertices.
float compute_vertex_spacing(const Terrain& terrain) {
  if (terrain.kind == Terrain::Kind::cloud) {
    constexpr float finest_cell = 0.2;     // m
    constexpr float cell_in_spacings = 2;  // A cell holds three to four points.
    return cell_for_cloud(terrain, (terrain.low + terrain.high) * 0.5F, finest_cell) /
           cell_in_spacings;
  }
  std::vector<float> shortest_edges;
  for (const auto& triangle : terrain.mesh.triangles) {
    const auto edge = [&](int i) {
      return length(vector_of(terrain.mesh.vertices[triangle[i]]) -
                    vector_of(terrain.mesh.vertices[triangle[(i + 1) % 3]]));
    };
    shortest_edges.push_back(std::min({edge(0), edge(1), edge(2)}));
  }
  return compute_median(std::move(shortest_edges));
}

}  // namespace

Terrain terrain_of(Mesh mesh, std::string source) {
  if (mesh.vertices.empty()) throw InputError("{}: has no points", source);
  Terrain terrain;
  terrain.kind = mesh.triangles.empty() ? Terrain::Kind::cloud : Terrain::Kind::mesh;
  terrain.source = std::move(source);
  terrain.mesh = std::move(mesh);
  measure(terrain);
  if (has_feet(terrain)) terrain.floor = terrain.low.z;
  return terrain;
}

Terrain read_terrain(const std::filesystem::path& path, const MeshFrame& frame,
                     const ImageScale& scale) {
  const std::string format = plain_name(path.extension().string());
  if (format == "png") {
    if (frame.metres() != 1 || frame.up != MeshFrame().up || !frame.rotation.empty()) {
      throw InputError(
          "a height map takes --pixel-m and --height-m, not --units, --up or --rotation");
    }
    return terrain_of(parse_height_image(read_file(path, max_image_file_size), path, scale), path);
  }
  if (scale.pixel > 0 || scale.white > 0 || scale.black_unknown)
    throw InputError("--pixel-m, --height-m and --black-unknown are for PNG height maps");

  PointFile file = read_point_file(path, frame);
  if (file.mesh.triangles.empty() && file.mesh.vertices.size() < min_cloud_points) {
    throw InputError(
        "{}: has no faces, and its {} points are too few for a cloud; expected at least {}",
        path.string(), file.mesh.vertices.size(), min_cloud_points);
  }
  Terrain terrain = terrain_of(std::move(file.mesh), path);
  const auto [x, y, z] = file.origin;
  terrain.origin = {x, y, z};
  return terrain;
}

bool appears_inverted(const Terrain& terrain) {
  constexpr double radius = 2;               // m
  constexpr double min_sensor_height = 0.1;  // m
  constexpr double max_sensor_height = 2;    // m
  constexpr int min_point_count = 100;
  constexpr int min_ratio = 20;
  if (terrain.kind != Terrain::Kind::cloud) return false;
  int above_count = 0;
  int other_count = 0;
  for (const std::array<float, 3>& vertex : terrain.mesh.vertices) {
    const Position point = terrain.origin + vector_of(vertex).as<double>();
    if (point.x * point.x + point.y * point.y > radius * radius || point.z > max_sensor_height)
      continue;
    ++(point.z > min_sensor_height ? above_count : other_count);
  }
  return above_count >= min_point_count && above_count / min_ratio > other_count;
}

void check_plausible(const Terrain& terrain, const MeshFrame& frame, bool gave_line) {
  constexpr float shortest = 0.1;        // m
  constexpr float longest_site = 500;    // m
  constexpr float longest_object = 50;   // m; of what stands on a floor.
  constexpr float highest = 150;         // m
  constexpr float narrowest_wall = 0.7;  // m
  constexpr float lowest_wall = 0.8;     // m
  constexpr float farthest = 2e4;        // m; floats still resolve 2 mm there.
  constexpr float longest_room = 30;     // m; a mesh of a room has only a few large faces.
  constexpr double usual = 3;            // m

  const Vec3<float> size = terrain.high - terrain.low;
  const std::string measures = fmt::format("{}: is {:.4g} by {:.4g} m and {:.4g} m high",
                                           terrain.source, size.x, size.y, size.z);
  const float longest = std::max({size.x, size.y, size.z});
  const bool image = terrain.kind == Terrain::Kind::image;
  const std::string advice = image ? "; check --pixel-m and --height-m, which are in metres"
                                   : frame.better_units(longest, usual);
  if (longest < shortest) throw InputError("{}, which is too small{}", measures, advice);
  if ((size.z > highest && size.z > longest / 10) || (terrain.floor && longest > longest_site))
    throw InputError("{}, which is too large{}", measures, advice);
  if (longest > (terrain.floor ? longest_object : longest_site) && !gave_line) {
    throw InputError("{}, which is too large{}. If it is that large, give --from and --to",
                     measures, advice);
  }
  // Map coordinates, such as UTM, are in metres.
  const bool is_georeferenced = length(terrain.origin + terrain.low.as<double>()) > farthest;
  if (!image && frame.units == "auto" && !is_georeferenced && longest > longest_room &&
      suggests_smaller_unit({compute_vertex_spacing(terrain), longest, size.z})) {
    throw InputError("{}, with no small detail{}. If it is in metres, give --units m", measures,
                     advice);
  }
  const float narrowest = min(size.x, size.y);
  if (!image && narrowest < narrowest_wall && size.z > max(lowest_wall, 2 * narrowest)) {
    const bool stated = frame.up == "auto" && plain_name(terrain.source).ends_with("dae");
    const bool turned = frame.up.ends_with('x') || frame.up.ends_with('y');
    const char* up = stated ? "z or --up y" : turned ? "z" : size.y <= size.x ? "y" : "x";
    if (!frame.rotation.empty()) throw InputError("{}, like a wall; check --rotation", measures);
    throw InputError("{}, like a wall; try --up {}", measures, up);
  }
  if (length(terrain.low) > farthest) {
    throw InputError(
        "{}: lies {:.0f} m from its origin, where this format loses its detail; move it there, or "
        "save it as PLY",
        terrain.source, length(terrain.low));
  }
}

}  // namespace grouser
