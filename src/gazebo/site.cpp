#include "gazebo/site.hpp"

namespace grouser {
namespace {

/// The corners run anticlockwise.
void add_quad(Mesh& mesh, const std::array<Position, 4>& corners) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Position& corner : corners) {
    const auto [x, y, z] = corner.as<float>();
    mesh.vertices.push_back({x, y, z});
  }
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.triangles.push_back({first, first + 2, first + 3});
}

}  // namespace

Site extrude(std::shared_ptr<const Course> course, const Robot& robot) {
  const double side = 4 * robot.reach();
  const float apron = 2 + 8 * robot.reach();
  const auto vertex = [&](int index) {
    const Point point = course->vertex(index);
    return Point{clamp(point.x, course->first().x - apron, course->last().x + apron), point.z};
  };
  Mesh mesh;
  for (int face = 0; face < course->faces(); ++face) {
    const Point from = vertex(face);
    const Point to = vertex(face + 1);
    add_quad(mesh, {{{from.x, side, from.z},
                     {from.x, -side, from.z},
                     {to.x, -side, to.z},
                     {to.x, side, to.z}}});
  }
  const Lines lines = Lines::of(*course, robot);
  return {std::move(mesh), std::move(course), lines};
}

void add_box(Mesh& mesh, const Transform& pose, const Position& size) {
  const std::array<Position, 3> halves = {x_axis * (size.x / 2), y_axis * (size.y / 2),
                                          z_axis * (size.z / 2)};
  for (int axis = 0; axis < 3; ++axis) {
    for (const double sign : {1., -1.}) {
      const Position middle = halves[axis] * sign;
      const Position a = halves[(axis + 1) % 3] * sign;
      const Position b = halves[(axis + 2) % 3];
      add_quad(mesh, {pose * (middle - a - b), pose * (middle + a - b), pose * (middle + a + b),
                      pose * (middle - a + b)});
    }
  }
}

std::string stl_of(const Mesh& mesh) {
  std::string bytes(80, ' ');
  const auto put = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  put(static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const auto& triangle : mesh.triangles) {
    std::array<Vec3<float>, 3> corners;
    for (int i = 0; i < 3; ++i) {
      const auto [x, y, z] = mesh.vertices[triangle[i]];
      corners[i] = {x, y, z};
    }
    const Vec3<float> normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    put(normal * (1 / max(length(normal), 1e-20F)));
    put(corners);
    put(std::uint16_t{0});
  }
  return bytes;
}

}  // namespace grouser
