#include "model/course.hpp"

#include <cassert>

namespace grouser {
namespace {

constexpr float shortest_face = 1e-5;  // m
constexpr float least_turn = 1e-5;     // rad; below it, a turn is rounding error.

void extend(std::vector<Point>& line, Point next) {
  if (line.size() >= 2) {
    const Point before = line.back() - line[line.size() - 2];
    const Point after = next - line.back();
    if (abs(cross(before, after)) <= least_turn * dot(before, after)) line.pop_back();
  }
  if (length(next - line.back()) >= shortest_face) line.push_back(next);
}

}  // namespace

void Course::reserve(std::size_t vertices) {
  line_.reserve(vertices + 2);
  table_.reserve(column_count * (vertices + 2 + register_width));
}

void Course::assign(std::span<const Point> vertices) {
  reserve(vertices.size());
  first_ = vertices.front();
  last_ = vertices.back();
  total_climb_ = 0;
  std::vector<Point>& line = line_;
  line.clear();
  line.push_back({first_.x - apron, first_.z});
  for (const Point& point : vertices) extend(line, point);
  extend(line, {last_.x + apron, last_.z});

  faces_ = static_cast<int>(line.size()) - 1;
  stride_ = line.size() + register_width;
  table_.resize(column_count * stride_);
  Point previous = {1, 0};
  for (std::size_t i = 0; i < stride_; ++i) {
    const Point start = line[std::min(i, line.size() - 1)];
    const Point span = i + 1 < line.size() ? line[i + 1] - start : Point{1, 0};
    assert(span.x >= 0);
    const Point along = {span.x / length(span), span.z / length(span)};
    const bool spike = previous.z == 1 && along.z == -1;
    const float turn =
        spike || cross(previous, along) < 0 ? max(1 - dot(previous, along), 0.F) : -1;
    const std::array<float, column_count> row = {start.x, start.z,      along.x,
                                                 along.z, length(span), turn};
    for (std::size_t which = 0; which < row.size(); ++which)
      table_[which * stride_ + i] = row[which];
    total_climb_ += abs(span.z);
    previous = along;
  }
}

float Course::height_at(float x, int near) const {
  const int face = face_at(x, near);
  return vertex(face).z + (x - vertex(face).x) * column(along_z)[face] / column(along_x)[face];
}

void Course::mean_heights(Point origin, float start, float width, std::span<float> heights,
                          int near) const {
  assert(heights.size() % register_width == 0);
  for (std::size_t cell = 0; cell < heights.size(); cell += register_width) {
    const float from = start + cell * width;
    const float to = from + register_width * width;
    const Register low = from + Register::indices() * width;
    const Register high = low + width;
    Register area = 0;
    Register covered = 0;
    near = face_at(origin.x + from, near);
    for (int face = near; face < faces_ && vertex(face).x - origin.x < to; ++face) {
      const Point a = vertex(face) - origin;
      const Point b = vertex(face + 1) - origin;
      const float slope = (b.z - a.z) / max(b.x - a.x, shortest_face);
      const Register left = max(low, a.x);
      const Register overlap = max(min(high, b.x) - left, 0.F);
      area += overlap * (a.z + slope * (left - a.x + 0.5F * overlap));
      covered += overlap;
    }
    (area / covered).store(&heights[cell]);
  }
}

}  // namespace grouser
