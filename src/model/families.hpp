// Families of random courses.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "model/passable.hpp"

namespace grouser {

/// Draws a course from left to right, starting at (0, 0).
class Pen {
 public:
  Pen& slope(float run, float rise) {
    vertices_.push_back(vertices_.back() + Point{run, rise});
    return *this;
  }
  Pen& run(float length) { return slope(length, 0); }
  Pen& rise(float height) { return slope(0, height); }
  /// `count` risers with a tread between each two. A negative `riser` goes down.
  Pen& stairs(int count, float tread, float riser);

  [[nodiscard]] const std::vector<Point>& vertices() const { return vertices_; }

 private:
  std::vector<Point> vertices_ = {{0, 0}};
};

struct Family {
  std::string_view name;
  void (*draw)(Pen& pen, const Abilities& abilities, Random& random);
  bool passable = true;  ///< Which of its courses are kept.
};

/// Step, Staircase and Ramp, as in Table 1 of Pan et al. Their sizes ignore the robot.
std::span<const Family> paper_families();

/// Those three, then what else a rescue robot meets, scaled to its abilities.
std::span<const Family> all_families();

/// Walls, slopes and drops that the robot cannot pass, from barely so upwards.
std::span<const Family> hazard_families();

/// A passable course, or an impassable hazard, from one of `families`, which are equally likely.
/// `rejected`, if given, counts the others drawn on the way. Throws InputError if the robot can
/// pass next to none of them.
Course draw_course(std::span<const Family> families, const Abilities& abilities, Random& random,
                   int* rejected = nullptr);

}  // namespace grouser
