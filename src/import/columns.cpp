#include "import/columns.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_surfaces = 100'000'000;

/// What is left of a triangle after at most four cuts.
struct Polygon {
  std::array<Vec3<float>, 8> corners;
  int count = 0;

  /// The part where `side * (coordinate - limit)` is not negative.
  [[nodiscard]] Polygon cut(float Vec3<float>::* coordinate, float limit, float side) const {
    Polygon part;
    const auto keep = [&](const Vec3<float>& corner) {
      if (part.count < std::ssize(corners)) part.corners[part.count++] = corner;
    };
    for (int i = 0, before = count - 1; i < count; before = i++) {
      const float was = side * (corners[before].*coordinate - limit);
      const float is = side * (corners[i].*coordinate - limit);
      if (was * is < 0) keep(corners[before] + (corners[i] - corners[before]) * (was / (was - is)));
      if (is >= 0) keep(corners[i]);
    }
    return part;
  }

  [[nodiscard]] std::pair<float, float> range(float Vec3<float>::* coordinate) const {
    float low = INFINITY;
    float high = -INFINITY;
    for (int i = 0; i < count; ++i) {
      low = min(low, corners[i].*coordinate);
      high = max(high, corners[i].*coordinate);
    }
    return {low, high};
  }

  /// Calls `visit(index, part)` for each of `slices` slices of unit width that it touches.
  template <class Visitor>
  void slice(float Vec3<float>::* coordinate, int slices, Visitor visit) const {
    const auto [low, high] = range(coordinate);
    if (high < 0 || low >= slices) return;
    const int last = static_cast<int>(min(high, slices - 1.F));
    for (int index = static_cast<int>(max(low, 0.F)); index <= last; ++index) {
      const Polygon part = cut(coordinate, index, 1).cut(coordinate, index + 1, -1);
      if (part.count > 0) visit(index, part);
    }
  }
};

template <class Visitor>
void visit_triangles(const Mesh& mesh, const Corridor& corridor, Visitor visit) {
  using Corner = Vec3<float>;
  for (const auto& triangle : mesh.triangles) {
    const auto corner = [&](int i) { return vector_of(mesh.vertices[triangle[i]]); };
    const Polygon whole = {
        {corridor.locate(corner(0)), corridor.locate(corner(1)), corridor.locate(corner(2))}, 3};
    const auto [right, left] = whole.range(&Corner::y);
    if (left < 0 || right >= corridor.lanes) continue;
    const bool underside = is_underside(corner(0), corner(1), corner(2));
    whole.slice(&Corner::x, corridor.rows, [&](int row, const Polygon& band) {
      band.slice(&Corner::y, corridor.lanes, [&](int lane, const Polygon& piece) {
        const auto [low, high] = piece.range(&Corner::z);
        visit(row, lane, Surface{low, high, underside});
      });
    });
  }
}

template <class Visitor>
void visit_surfaces(const Terrain& terrain, const Corridor& corridor, Visitor visit) {
  if (terrain.kind == Terrain::Kind::mesh) return visit_triangles(terrain.mesh, corridor, visit);
  for (const auto& vertex : terrain.mesh.vertices) {
    const Vec3<float> at = corridor.locate(vector_of(vertex));
    if (at.y >= 0 && at.y < corridor.lanes && at.x >= 0 && at.x < corridor.rows)
      visit(static_cast<int>(at.x), static_cast<int>(at.y), Surface{at.z, at.z, false});
  }
  if (terrain.kind != Terrain::Kind::image) return;
  for (int row = 0; row < corridor.rows; ++row) {
    for (int lane = 0; lane < corridor.lanes; ++lane) {
      const Place place = corridor.middle_of(row, lane);
      const float height = terrain.image.height_at(place.x, place.y);
      if (!std::isnan(height)) visit(row, lane, Surface{height, height, false});
    }
  }
}

}  // namespace

Columns::Columns(const Terrain& terrain, const Corridor& corridor)
    : lanes_(corridor.lanes), starts_(corridor.rows * corridor.lanes + 1) {
  std::vector<std::pair<int, Surface>> found;
  visit_surfaces(terrain, corridor, [&](int row, int lane, const Surface& surface) {
    if (found.size() == max_surfaces)
      throw InputError("{}: has too many surfaces along the line; cut a shorter one",
                       terrain.source);
    found.emplace_back(row * lanes_ + lane, surface);
    ++starts_[found.back().first];
  });
  // Each cell is filled from its end, which leaves its start behind.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  surfaces_.resize(found.size());
  for (const auto& [cell, surface] : found) surfaces_[--starts_[cell]] = surface;
  for (std::size_t cell = 0; cell + 1 < starts_.size(); ++cell) {
    std::sort(surfaces_.begin() + starts_[cell], surfaces_.begin() + starts_[cell + 1],
              [](const Surface& a, const Surface& b) { return a.low < b.low; });
  }
}

float cell_for_cloud(const Terrain& terrain, const Place& place, float finest) {
  constexpr std::size_t patch_size = 20'000;
  constexpr double points_per_cell = 3;  // Scattered points then leave one cell in 16 empty.
  const auto& vertices = terrain.mesh.vertices;
  const auto distance = [&](const std::array<float, 3>& vertex) {
    return max(abs(vertex[0] - place.x), abs(vertex[1] - place.y));
  };
  const std::size_t step = vertices.size() / (10 * patch_size) + 1;
  std::vector<float> distances;
  for (std::size_t i = 0; i < vertices.size(); i += step)
    distances.push_back(distance(vertices[i]));
  const auto edge = distances.begin() + std::min(patch_size / step, distances.size() - 1);
  std::nth_element(distances.begin(), edge, distances.end());
  const float radius = *edge;

  // Points above one another, as on a wall, say nothing of how well the ground is covered.
  using Cell = std::pair<float, float>;
  const auto distinct = [](std::vector<Cell> places, float side) {
    for (auto& [x, y] : places)
      std::tie(x, y) = Cell(std::floor(x / side) * side, std::floor(y / side) * side);
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  };
  std::vector<Cell> patch;
  for (const auto& vertex : vertices) {
    if (distance(vertex) <= radius) patch.emplace_back(vertex[0], vertex[1]);
  }
  patch = distinct(patch, finest / 8);
  float cell = finest;
  while (cell < radius && patch.size() < points_per_cell * distinct(patch, cell).size())
    cell *= 1.25F;
  return cell;
}

}  // namespace grouser
