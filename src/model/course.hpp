#pragma once

#include <span>
#include <vector>

#include "base/vec2.hpp"

namespace grouser {

/// Coulomb friction between a belt and the ground. Grousers hook an edge, so edges can grip more.
struct Friction {
  /// The cosine of the slope from which a face is a wall.
  static constexpr float wall_cosine = 0.5;

  float face = 1.5;
  float edge = 1.5;
  float wall = 3;  ///< Caps the friction of faces that steep.
};

/// The ground in the side view: a polyline with no overhangs, level beyond both of its ends.
class Course {
 public:
  /// How far the level ground runs beyond each end.
  static constexpr float apron = 1e4;

  /// One column for each property of a vertex and of the face that starts at it, so that a
  /// register loads neighbouring vertices. Each runs a register's width past the last face.
  enum Column { xs, zs, along_x, along_z, face_length, bend, column_count };

  /// `vertices` is not empty, and x never decreases. Repeated and collinear ones are dropped.
  explicit Course(std::span<const Point> vertices) { assign(vertices); }

  /// Becomes another course. It allocates nothing for as many vertices as have been reserved.
  void assign(std::span<const Point> vertices);
  void reserve(std::size_t vertices);

  [[nodiscard]] Point first() const { return first_; }
  [[nodiscard]] Point last() const { return last_; }
  /// Of all rises and drops together.
  [[nodiscard]] float total_climb() const { return total_climb_; }

  /// The faces, both aprons included. Face i runs from vertex i to vertex i + 1.
  [[nodiscard]] int faces() const { return faces_; }
  [[nodiscard]] Point vertex(int index) const { return {column(xs)[index], column(zs)[index]}; }
  /// `bend` is 1 - cos of the turn at a vertex that sticks out, and negative in a hollow.
  [[nodiscard]] const float* column(Column which) const { return &table_[which * stride_]; }

  /// The face over `x`, found by walking from the face `near`.
  [[nodiscard]] int face_at(float x, int near = 0) const {
    const float* starts = column(xs);
    while (near > 0 && starts[near] > x) --near;
    while (near + 1 < faces_ && starts[near + 1] <= x) ++near;
    return near;
  }
  [[nodiscard]] float height_at(float x, int near = 0) const;

  /// Fills `heights` with the mean height of cells `width` wide, the first of which starts at
  /// `origin.x + start`, as seen from `origin`. Its size is a whole number of registers.
  void mean_heights(Point origin, float start, float width, std::span<float> heights,
                    int near = 0) const;

 private:
  Point first_;
  Point last_;
  float total_climb_ = 0;
  int faces_ = 0;
  std::size_t stride_ = 0;
  std::vector<Point> line_;  ///< The vertices that were kept.
  std::vector<float> table_;
};

}  // namespace grouser
