#include "gazebo/rubble.hpp"

#include "gazebo/site.hpp"

namespace grouser {
namespace {

/// By the middle of its top face.
void lay(Mesh& mesh, const Transform& top, const Position& size) {
  add_box(mesh, top * Transform{z_axis * (-size.z / 2)}, size);
}

Rotation askew(double yaw, double pitch, double roll) {
  return Rotation::about(z_axis, yaw) * Rotation::about(y_axis, -pitch) *
         Rotation::about(x_axis, roll);
}

/// Rows of sandbags and blocks, whose tops follow `heights` and lean to one side and then the
/// other.
void heap(Mesh& mesh, double start, std::initializer_list<double> heights, Random& random) {
  constexpr double row = 0.35;    // m
  constexpr double column = 0.4;  // m
  constexpr double cross_slope = 0.15;
  constexpr float roughness = 0.035;  // m
  double x = start + row / 2;
  for (const double height : heights) {
    const double stagger = random.uniform(-0.2, 0.2);
    const double lean = cross_slope * std::sin(1.9 * x);
    for (int place = -3; place <= 3; ++place) {
      const double y = place * column + stagger;
      const double top = std::clamp(
          height + lean * std::clamp(y, -0.6, 0.6) + random.uniform(-roughness, roughness), 0.04,
          0.68);
      const Rotation turn = {askew(random.uniform(-20, 20) * degree, random.uniform(-6, 6) * degree,
                                   random.uniform(-6, 6) * degree)};
      // A tilted block would reach through the floor, so it is only a cap on an upright one.
      constexpr double cap = 0.12;
      if (top > 0.17) lay(mesh, {{x, y, top}, turn}, {row + 0.04, column + 0.04, cap});
      const double upright = top > 0.17 ? top - cap + 0.03 : top;
      lay(mesh, {{x, y, upright}, askew(random.uniform(-20, 20) * degree, 0, 0)},
          {row + 0.04, column + 0.04, upright});
    }
    x += row;
  }
}

/// Slats across the way on three stringers, with one side propped on a beam.
void pallet(Mesh& mesh, double start) {
  constexpr double length = 1.2;
  constexpr double width = 1.2;
  constexpr double height = 0.144;
  constexpr double slat = 0.022;
  const Transform base =
      Transform{{start, -width / 2, 0}, askew(0, 0, 5 * degree)} * Transform{y_axis * (width / 2)};
  for (int i = 0; i < 6; ++i)
    lay(mesh, base * Transform{{0.05 + i * (length - 0.1) / 5, 0, height}}, {0.1, width, slat});
  for (const double y : {-width / 2 + 0.04, 0., width / 2 - 0.04})
    lay(mesh, base * Transform{{length / 2, y, height - slat}}, {length, 0.08, height - slat});
  lay(mesh, {{start + length / 2, width / 2, 0.1}}, {length, 0.1, 0.1});
}

}  // namespace

Mesh rubble() {
  Random random(7);
  Mesh mesh;
  heap(mesh, 0, {0.1, 0.22, 0.36, 0.5, 0.62, 0.66, 0.58, 0.44, 0.32, 0.24}, random);
  pallet(mesh, 3.6);
  lay(mesh, {{5.35, 0, 0.1}, askew(65 * degree, 0, 0)}, {2, 0.12, 0.1});  // A beam, at a slant.
  heap(mesh, 5.75, {0.12, 0.26, 0.34, 0.22, 0.1}, random);
  return mesh;
}

Mesh stepfield_3d(StepfieldType kind, float post, Random& random) {
  constexpr int rows = 24;
  constexpr int columns = 18;
  constexpr int ridge = 7;  // Levels, each of half a post's width.
  std::array<std::array<int, columns>, rows> levels = {};
  Mesh mesh;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int crest = rows / 2 + (kind == StepfieldType::diagonal ? column - columns / 2 : 0);
      const int shape = kind == StepfieldType::flat ? 0 : std::max(ridge - 1 - abs(row - crest), 0);
      int low = 1;
      int high = std::min({ridge, 2 * (row + 1), 2 * (rows - row)});
      const auto keep_near = [&](int neighbour) {
        low = std::max(low, neighbour - 2);
        high = std::min(high, neighbour + 2);
      };
      if (row > 0) keep_near(levels[row - 1][column]);
      if (column > 0) keep_near(levels[row][column - 1]);
      const int level = levels[row][column] =
          std::min(std::max(shape + random.between(1, 3), low), high);
      const double height = level * post / 2.;
      lay(mesh, {{(row + 0.5) * post, (column - (columns - 1) / 2.) * post, height}},
          {post, post, height});
    }
  }
  return mesh;
}

}  // namespace grouser
