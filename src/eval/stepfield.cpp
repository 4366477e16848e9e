#include "eval/stepfield.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "model/families.hpp"

namespace grouser {
namespace {

constexpr float block = 1.5F * inch;
constexpr float block_noise = 0.125F * inch;
constexpr Friction wood = {0.85, 0.85};
constexpr Friction pile = {1.2, 1.2};
constexpr float carpet_length = 1.5;  // m

float pen_x(const Pen& pen) { return pen.vertices().back().x; }

/// Blocks of one width, at these heights above `plane`, each a little off.
void lay_blocks(Pen& pen, float plane, float width, std::initializer_list<int> heights,
                Random& random) {
  for (const int height : heights) {
    const float top = plane + height * block + random.uniform(-block_noise, block_noise);
    pen.rise(top - pen.vertices().back().z).run(width);
  }
}

/// Two blocks high, and 45° on either side.
void lay_hill(Pen& pen, Random& random) {
  const float plane = pen.vertices().back().z;
  lay_blocks(pen, plane, block, {1, 2, 2, 1}, random);
  pen.rise(plane - pen.vertices().back().z);
}

ObstacleCourse ideal_stepfield(Random& /*random*/) {
  Pen pen;
  pen.rise(block).run(9 * inch).rise(block).run(18 * inch).rise(2 * block);
  return {Course(pen.vertices()), {0, 9 * inch, 27 * inch}, wood};
}

ObstacleCourse hill_stepfield(Random& random) {
  Pen pen;
  lay_blocks(pen, block, 2 * block, {0, 0}, random);
  lay_hill(pen, random);
  const float first_hill = pen_x(pen);
  lay_blocks(pen, block, 2 * block, {0, 0, 0, 0, 0}, random);
  lay_hill(pen, random);
  return {Course(pen.vertices()), {0, first_hill, pen_x(pen)}, wood};
}

ObstacleCourse carpet(Random& /*random*/) {
  return {Course(Pen().run(carpet_length).vertices()), {carpet_length}, pile};
}

ObstacleCourse random_stepfield(Random& random) {
  Pen pen;
  pen.rise(block);
  std::vector<float> obstacles = {0};
  for (int count = random.between(2, 3); count > 0; --count) {
    pen.run(random.between(4, 12) * block);
    constexpr std::array rises = {1, 1, 2, -1, -2, 0};
    const int rise = rises[random.below(rises.size())];
    rise == 0 ? lay_hill(pen, random) : static_cast<void>(pen.rise(rise * block));
    obstacles.push_back(pen_x(pen));
  }
  return {Course(pen.vertices()), obstacles, wood};
}

/// Kerbs and ramps that are lower or higher than any block that a governor practises on.
ObstacleCourse odd_stepfield(Random& random) {
  Pen pen;
  std::vector<float> obstacles;
  for (int count = 0; count < 3; ++count) {
    const float height =
        random.chance(0.5) ? random.uniform(0.4, 0.7) * block : random.uniform(1.25, 1.45) * block;
    const float rise = count > 0 && random.chance(0.3) ? -height : height;
    random.chance(0.7) ? pen.rise(rise) : pen.slope(height * random.uniform(1, 2), rise);
    obstacles.push_back(pen_x(pen));
    pen.run(random.uniform(3, 16) * block);
  }
  return {Course(pen.vertices()), obstacles, wood};
}

std::vector<Start> at_both_throttles(std::initializer_list<float> raise_degrees) {
  std::vector<Start> starts;
  for (const float throttle : {1.F, 0.5F}) {
    for (const float raise : raise_degrees) starts.push_back({throttle, raise * degree});
  }
  return starts;
}

void lay_rough_obstacle(Pen& pen, float size, bool large, Random& random) {
  const float way = random.chance(0.65) ? 1 : -1;
  const float height = random.uniform(0.04, 0.32) * size;
  const float kind = random.uniform();
  if (kind < (large ? 0.15F : 0.55F)) {
    pen.rise(way * height);
  } else if (kind < (large ? 0.25F : 0.8F)) {
    const int steps = random.between(1, 3);
    const float riser = random.uniform(0.15, 0.35) * size / steps;
    const float tread = riser * random.uniform(0.8, 2);
    pen.stairs(steps, tread, riser).run(random.uniform(0.1, 0.5) * size);
    pen.stairs(steps, tread, -riser);
  } else if (kind < (large ? 0.7F : 0.88F)) {
    pen.stairs(random.between(3, 8), height * random.uniform(0.95, 1.8), way * height);
  } else if (kind < (large ? 0.88F : 0.96F)) {
    const Point slope = heading(random.uniform(10, 70) * degree) * (random.uniform(1, 3) * size);
    pen.slope(slope.x, way * slope.z);
  } else {
    pen.rise(random.uniform(0.35, 2) * size);
  }
}

}  // namespace

std::span<const BalanceCourse> balance_courses() {
  static const std::vector<BalanceCourse> courses = {
      {"ideal-stepfield", ideal_stepfield, at_both_throttles({20, 45, 70})},
      {"hill-stepfield", hill_stepfield, at_both_throttles({20, 40})},
      {"carpet", carpet, {{1, 90 * degree}}},
      {"random-stepfield", random_stepfield, at_both_throttles({20, 45, 70})},
      {"odd-stepfield", odd_stepfield, at_both_throttles({20, 45, 70})}};
  return courses;
}

const BalanceCourse& find_balance_course(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BalanceCourse& course : balance_courses()) {
    if (course.name == name) return course;
    names.push_back(course.name);
  }
  throw InputError("course is {:.60}; expected one of {}", name, fmt::join(names, ", "));
}

ObstacleCourse draw_rough_ground(const Robot& robot, Random& random) {
  Pen pen;
  std::vector<float> obstacles;
  // Most driving is on open floor, and a reflex that never saw any would fear every metre.
  if (random.chance(0.35)) pen.run(random.uniform(0, 14) * robot.reach());
  for (int count = 0; count < 3; ++count) {
    lay_rough_obstacle(pen, robot.reach(), has_flippers(robot), random);
    obstacles.push_back(pen_x(pen));
    pen.run(random.uniform(0.4, 2) * robot.reach());
  }
  const float face = random.uniform(0.7, has_flippers(robot) ? 1.8 : 1.25);
  const float edge = has_flippers(robot) ? random.uniform(1.3, 1.8) : face;
  return {Course(pen.vertices()), obstacles, {face, edge}};
}

ObstacleCourse draw_block_ground(const Robot& robot, Random& random) {
  const float reach = robot.reach();
  const float unit = random.uniform(0.09, 0.14) * reach;
  const float unevenness = random.chance(0.5) ? 0 : random.uniform(0, 0.12) * unit;
  Pen pen;
  std::vector<float> obstacles;
  const auto rise = [&](int blocks) -> Pen& {
    return pen.rise(blocks * unit + random.uniform(-unevenness, unevenness));
  };
  if (random.chance(0.2)) pen.run(random.uniform(0, 10) * reach);
  for (int count = 0; count < 4; ++count) {
    const float kind = count == 0 && random.chance(0.6) ? 0 : random.uniform();
    if (kind < 0.45F) {
      rise(kind < 0.3F ? 1 : 2);
    } else if (kind < 0.7F) {
      rise(kind < 0.58F ? -1 : -2);
    } else {
      const float tread = unit * random.uniform(0.8, 1.4);
      const int steps = random.chance(0.8) ? 2 : 1;
      for (int i = 0; i < steps; ++i) rise(1).run(tread);
      pen.run(random.uniform(0, 2) * tread);
      for (int i = 0; i < steps; ++i) rise(-1).run(i + 1 < steps ? tread : 0);
    }
    obstacles.push_back(pen_x(pen));
    pen.run(random.uniform(0.35, 1.6) * reach);
  }
  const float friction = random.uniform(0.7, 1.05);
  return {Course(pen.vertices()), obstacles, {friction, friction}};
}

bool has_flippers(const Robot& robot) {
  return robot.flippers[front].count + robot.flippers[rear].count > 1;
}

Pair<float> raised_pose(const Robot& robot, float raise) {
  const End end = robot.flippers[front].present() ? front : rear;
  const Flipper& arm = robot.flippers[end];
  const float angle = has_flippers(robot) ? raise : raise / (90 * degree) * arm.max_angle;
  Pair<float> angles = {robot.flippers[front].fixed_angle, robot.flippers[rear].fixed_angle};
  angles[end] = clamp(angle, arm.min_angle, arm.max_angle);
  return angles;
}

}  // namespace grouser
