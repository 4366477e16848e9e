#include "import/triangulation.hpp"

#include "import_fixture.hpp"

namespace grouser {
namespace {

using Polygon = std::vector<Vec2<double>>;

/// Twice the signed area.
double compute_turn(const Vec2<double>& a, const Vec2<double>& b, const Vec2<double>& c) {
  return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

/// By counting the edges that a ray crosses.
bool contains_point(const Polygon& polygon, const Vec2<double>& point) {
  bool is_inside = false;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec2<double> a = polygon[i];
    const Vec2<double> b = polygon[(i + 1) % polygon.size()];
    if ((a.z > point.z) != (b.z > point.z) && (compute_turn(a, b, point) > 0) == (b.z > a.z))
      is_inside = !is_inside;
  }
  return is_inside;
}

Mesh triangulate_polygon(const Polygon& polygon, const Transform& pose = {}) {
  Mesh mesh;
  FaceList faces;
  for (const Vec2<double>& corner : polygon) {
    const Vec3<float> vertex = (pose * Position{corner.x, corner.z, 0}).as<float>();
    faces.indices.push_back(mesh.vertices.size());
    mesh.vertices.push_back({vertex.x, vertex.y, vertex.z});
  }
  faces.end_face();
  triangulate_faces(faces, "mesh", mesh);
  return mesh;
}

/// Triangulates from a random first vertex, in a random winding and pose. Returns how many sample
/// points are not covered exactly once inside the polygon and never outside it.
int count_coverage_errors(Polygon polygon, Random& random) {
  std::ranges::rotate(polygon, polygon.begin() + random.below(polygon.size()));
  if (random.chance(0.5)) std::ranges::reverse(polygon);
  Transform pose;
  if (random.chance(0.5)) {
    pose = {{random.uniform(-9, 9), random.uniform(-9, 9), 0},
            Rotation::about(z_axis, random.uniform(-pi, pi)) *
                Rotation::about(x_axis, random.uniform(-pi, pi))};
  }
  const Mesh mesh = triangulate_polygon(polygon, pose);
  int error_count = 0;
  for (int sample = 0; sample < 500; ++sample) {
    const Vec2<double> point = {random.uniform(-8, 8), random.uniform(-8, 8)};
    const auto cover_count = std::ranges::count_if(mesh.triangles, [&](const auto& triangle) {
      return contains_point({polygon[triangle[0]], polygon[triangle[1]], polygon[triangle[2]]},
                            point);
    });
    error_count += cover_count != (contains_point(polygon, point) ? 1 : 0) ? 1 : 0;
  }
  return error_count;
}

RC_GTEST_PROP(Triangulation, CoversStarShapedPolygonExactly, (std::uint64_t seed)) {
  Random random(seed);
  Polygon polygon(4 + random.below(30));
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const double angle = (i + random.uniform(0, 0.9)) * 2 * pi / polygon.size();
    const double radius = random.uniform(0.5, 8);
    polygon[i] = {radius * std::cos(angle), radius * std::sin(angle)};
  }
  RC_ASSERT(count_coverage_errors(polygon, random) == 0);
}

RC_GTEST_PROP(Triangulation, CoversGridPolygonWithCollinearAndRepeatedVertices,
              (std::uint64_t seed)) {
  Random random(seed);
  Polygon polygon;
  const int column_count = 2 + random.below(6);
  for (const double side : {-1, 1}) {
    for (int column = 0; column < column_count; ++column) {
      const double x = side < 0 ? column : column_count - column;
      const double z = side * (1 + random.below(4));
      polygon.insert(polygon.end(), {{x, z}, {x - side, z}});
    }
  }
  RC_ASSERT(count_coverage_errors(polygon, random) == 0);
}

RC_GTEST_PROP(Triangulation, LeavesBridgedHoleOpen, (std::uint64_t seed)) {
  Random random(seed);
  const double size = 1 + random.below(5);
  const Polygon polygon = {{-7, -7},      {7, -7},        {7, 7},        {-7, 7},
                           {-7, -7},      {-size, -size}, {-size, size}, {size, size},
                           {size, -size}, {-size, -size}};
  RC_ASSERT(count_coverage_errors(polygon, random) == 0);
}

TEST(Triangulation, RejectsSelfIntersectingFace) {
  EXPECT_THAT(error_of([] { triangulate_polygon({{0, 0}, {6, 4}, {7, 2}, {6, 0}, {0, 2}}); }),
              HasSubstr("mesh: face 1 of 1 intersects itself"));
}

}  // namespace
}  // namespace grouser
