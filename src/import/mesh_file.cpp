#include "import/mesh_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/table.hpp"
#include "perception/transform.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_mesh_file_size = 512 * mebibyte;
constexpr std::size_t max_point_file_size = 1024 * mebibyte;  // PCD and PLY.

struct Unit {
  const char* name;
  double metres;
};
constexpr std::array<Unit, 5> known_units = {
    {{"m", 1}, {"mm", 1e-3}, {"cm", 1e-2}, {"in", 0.0254}, {"ft", 0.3048}}};
constexpr int metric_units = 3;

using Vertex = std::array<float, 3>;

/// Gives each distinct vertex one index. Assimp's own step for this sorts along a plane, which is
/// slow on level ground.
class VertexJoiner {
 public:
  VertexJoiner(std::vector<Vertex>& vertices, std::size_t most)
      : vertices_(vertices), slots_(std::bit_ceil(2 * most + 1), free_slot) {}

  std::uint32_t index_of(const Vertex& vertex) {
    std::uint64_t hash = 0;
    // Adding zero turns -0 into 0, which it equals.
    for (const float value : vertex)
      hash = (hash ^ std::bit_cast<std::uint32_t>(value + 0.F)) * 0x9E3779B97F4A7C15;
    for (hash >>= 32;; ++hash) {
      std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot == free_slot) {
        slot = vertices_.size();
        vertices_.push_back(vertex);
      }
      if (vertices_[slot] == vertex) return slot;
    }
  }

 private:
  static constexpr std::uint32_t free_slot = -1;
  std::vector<Vertex>& vertices_;
  std::vector<std::uint32_t> slots_;
};

/// Merges identical vertices, and drops those that no triangle uses.
void join_vertices(Mesh& mesh) {
  constexpr std::uint32_t unassigned = -1;
  const std::vector<Vertex> vertices = std::exchange(mesh.vertices, {});
  std::vector<std::uint32_t> new_indices(vertices.size(), unassigned);
  VertexJoiner joiner(mesh.vertices, vertices.size());
  for (auto& triangle : mesh.triangles) {
    for (std::uint32_t& index : triangle) {
      if (new_indices[index] == unassigned) new_indices[index] = joiner.index_of(vertices[index]);
      index = new_indices[index];
    }
  }
}

/// The smallest rotation that takes the axis `up` to z. For -z it is a half turn about x.
Position align_up_axis(const std::string& up, const Position& point) {
  const auto [x, y, z] = point;
  if (up == "x") return {-z, y, x};
  if (up == "-x") return {z, y, -x};
  if (up == "y") return {x, -z, y};
  if (up == "-y") return {x, z, -y};
  if (up == "-z") return {x, -y, -z};
  return point;
}

Rotation parse_rotation(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<double> values = parse_numbers(text).value_or(std::vector<double>());
  if (values.size() == 3) {
    const auto about = [](const Position& axis, double degrees) {
      return Rotation::about(axis, degrees * std::numbers::pi / 180);
    };
    return about(z_axis, values[2]) * about(y_axis, values[1]) * about(x_axis, values[0]);
  }
  if (values.size() == 4) {
    const Transform pose = {.rotation = {values[0], values[1], values[2], values[3]}};
    if (pose.valid()) return pose.rotation.normalised();
  }
  throw InputError(
      "--rotation is {:.60}; expected ROLL,PITCH,YAW in degrees, such as 180,15,0, or a unit "
      "quaternion X,Y,Z,W",
      text);
}

}  // namespace

std::vector<Field> MeshFrame::fields() {
  std::vector<std::string> names = {"auto"};
  std::ranges::transform(known_units, std::back_inserter(names), &Unit::name);
  return {{.key = "units",
           .target = &units,
           .help = "of the file's lengths; auto is m, with an error if the sizes suggest another",
           .choices = names},
          {.key = "up",
           .target = &up,
           .help = "the file's axis that points up; auto is what a DAE file states, or z",
           .choices = {"auto", "x", "y", "z", "-x", "-y", "-z"}},
          {"rotation", &rotation,
           "ROLL,PITCH,YAW in degrees, or a quaternion X,Y,Z,W: the orientation of the file's "
           "frame in a level one, such as a lidar's mount"}};
}

double MeshFrame::metres() const {
  if (units == "auto") return 1;
  const auto* const unit = std::ranges::find(known_units, units, &Unit::name);
  if (unit == known_units.end()) throw InputError("unknown units {:.60}", units);
  return unit->metres;
}

std::array<double, 3> MeshFrame::convert(const std::array<double, 3>& point) const {
  const auto [x, y, z] = parse_rotation(rotation) *
                         align_up_axis(up, Position{point[0], point[1], point[2]} * metres());
  return {x, y, z};
}

void MeshFrame::convert(Mesh& mesh) const {
  const auto axis = [&](const std::array<double, 3>& unit) {
    const auto [x, y, z] = convert(unit);
    return Position{x, y, z};
  };
  const std::array axes = {axis({1, 0, 0}), axis({0, 1, 0}), axis({0, 0, 1})};
  for (Vertex& vertex : mesh.vertices) {
    const auto to = (axes[0] * vertex[0] + axes[1] * vertex[1] + axes[2] * vertex[2]).as<float>();
    vertex = {to.x, to.y, to.z};
  }
}

std::string MeshFrame::better_units(double size, double usual) const {
  const auto misfit = [&](const Unit& unit) {
    return std::abs(std::log(size / metres() * unit.metres / usual));
  };
  const Unit best = std::ranges::min(std::span(known_units).first(metric_units), {}, misfit);
  return best.metres == metres() ? "; check the scale at which it was saved"
                                 : fmt::format("; try --units {}", best.name);
}

PointFile read_point_file(const std::filesystem::path& path, const MeshFrame& frame) {
  const std::string format = plain_name(path.extension().string());
  const bool is_point_format = format == "pcd" || format == "ply";
  if (!is_point_format && format != "stl" && format != "obj" && format != "dae")
    throw InputError("{}: terrain must be an STL, OBJ, DAE, PLY, PCD or PNG file", path.string());
  PointFile file = [&] {
    const std::string bytes =
        read_file(path, is_point_format ? max_point_file_size : max_mesh_file_size);
    if (bytes.empty()) throw InputError("{}: is empty", path.string());
    if (bytes.starts_with("version https://git-lfs"))
      throw InputError("{}: is a Git LFS pointer; run git lfs pull", path.string());
    if (format == "dae") return parse_collada(bytes, path, frame.up == "auto");
    if (is_point_format) return (format == "pcd" ? parse_pcd : parse_ply)(bytes, path);
    return (format == "stl" ? parse_stl : parse_obj)(bytes, path);
  }();
  if (file.mesh.vertices.empty()) {
    throw InputError("{}: has no {}", path.string(),
                     is_point_format ? "points" : "faces, or is of another format");
  }
  if (!file.mesh.triangles.empty()) join_vertices(file.mesh);
  frame.convert(file.mesh);
  file.origin = frame.convert(file.origin);
  return file;
}

Mesh read_triangles(const std::filesystem::path& path, const MeshFrame& frame) {
  const std::string format = plain_name(path.extension().string());
  if (format != "stl" && format != "obj" && format != "dae" && format != "ply")
    throw InputError("{}: a mesh must be an STL, OBJ, DAE or PLY file", path.string());
  PointFile file = read_point_file(path, frame);
  if (file.mesh.triangles.empty()) throw InputError("{}: has vertices but no faces", path.string());
  for (Vertex& vertex : file.mesh.vertices) {
    for (int axis = 0; axis < 3; ++axis) vertex[axis] += file.origin[axis];
  }
  return std::move(file.mesh);
}

}  // namespace grouser
