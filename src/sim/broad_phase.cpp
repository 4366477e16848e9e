#include "sim/broad_phase.hpp"

#include <limits>

namespace grouser {
namespace {

constexpr float far = std::numeric_limits<float>::max();
constexpr float look_around = 0.25;  // m beyond the margin: the most clearance ever granted.
constexpr float sharp_bend = 0.06;   // A turn of 20 degrees: grousers hook sharper corners.
constexpr int max_thinning = 10;
constexpr int keys_per_vertex = 8;  // Four wheels, then three capsules.

}  // namespace

/// The nearest pairs so far, in order. Of each run of 2^`thinning` vertices, it keeps only the
/// nearest to each wheel and capsule.
class BroadPhase::Shortlist {
 public:
  struct Item {
    float gap;
    int key;
  };

  explicit Shortlist(int thinning) : run_bits_(((1 << thinning) - 1) * keys_per_vertex) {}

  void add(Item item) {
    int place = count;
    for (int i = 0; run_bits_ != 0 && i < count; ++i) {
      if ((items[i].key | run_bits_) == (item.key | run_bits_)) place = i;
    }
    if (place < count) {
      clearance = min(clearance, max(items[place].gap, item.gap));
      if (items[place].gap <= item.gap) return;
    } else {
      ++count;
    }
    for (; place > 0 && items[place - 1].gap > item.gap; --place) items[place] = items[place - 1];
    items[place] = item;
    if (count > capacity) {
      clearance = min(clearance, items[--count].gap);
      overflowed = true;
    }
  }

  std::array<Item, capacity + 1> items;
  int count = 0;
  float clearance = far;  ///< The least gap of a pair that is not listed.
  bool overflowed = false;

 private:
  int run_bits_;
};

BroadPhase::BroadPhase(const Robot& robot)
    : sizes_{CapsuleSize(robot.flippers[front]), CapsuleSize(robot.flippers[rear]),
             CapsuleSize(robot.chassis)},
      reach_(robot.reach()),
      chassis_friction_(robot.chassis.driven ? far : robot.chassis.belly_friction) {
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    const auto part = static_cast<Part>(end);
    // Only the larger of the two wheels on an axle can touch a face.
    const float lead = flipper.root_radius - robot.chassis.radius;
    const bool flipper_rolls = lead > 0 || (lead == 0 && !robot.chassis.driven);
    wheels_[end] = flipper_rolls ? Wheel{part, 0, flipper.root_radius}
                                 : Wheel{chassis_part, end == front ? robot.chassis.length : 0,
                                         robot.chassis.radius};
    wheels_[2 + end] = {part, flipper.length, flipper.tip_radius};
  }
}

void BroadPhase::search(const Query& query, int& cursor, Result& result) const {
  // On a finely sampled profile the nearest pairs can all be at one end of the robot, which would
  // leave the other end with no support. Thinning spreads them out.
  Shortlist shortlist = gather(query, cursor, 0);
  for (int thinning = 1; shortlist.overflowed && thinning <= max_thinning; ++thinning) {
    shortlist = gather(query, cursor, thinning);
  }
  result.count = shortlist.count;
  result.clearance = shortlist.clearance;
  for (int i = 0; i < result.count; ++i) {
    result.candidates[i] = describe(query, shortlist.items[i].key);
  }
}

BroadPhase::Shortlist BroadPhase::gather(const Query& query, int& cursor, int thinning) const {
  const Course& course = *query.course;
  const Outline<float>& outline = query.outline;
  const std::array<Point, 3> roots = {outline.hinge[front], outline.hinge[rear],
                                      outline.hinge[rear]};
  const std::array<Point, 3> axes = {outline.direction[front], outline.direction[rear],
                                     outline.forward};
  const float radius = reach_ + query.margin + look_around;
  const float x = query.origin.x + query.centre.x;
  cursor = course.face_at(x - radius, cursor);

  Shortlist shortlist(thinning);
  Register clearance = query.margin + look_around;
  for (int first = cursor; first < course.faces() && course.vertex(first).x <= x + radius;
       first += register_width) {
    const auto column = [&](Course::Column which) {
      return Register::load(course.column(which) + first);
    };
    const auto sort_out = [&](const Register& gap, int feature) {
      const Register::Mask near = gap < query.margin;
      clearance = min(clearance, select(near, Register(far), gap));
      for_each_lane(bits(near), [&](int lane) {
        shortlist.add({gap[lane], (first + lane) * keys_per_vertex + feature});
      });
    };
    const Vec2<Register> vertex = Vec2<Register>{column(Course::xs), column(Course::zs)} -
                                  broadcast<Register>(query.origin) -
                                  broadcast<Register>(query.centre);
    const Vec2<Register> along_face = {column(Course::along_x), column(Course::along_z)};
    const Register::Mask corner = column(Course::bend) >= 0.F;

    for (int index = 0; index < wheel_count; ++index) {
      const Wheel& wheel = wheels_[index];
      if (wheel.radius == 0) continue;
      const Point hub = roots[wheel.part] + axes[wheel.part] * wheel.along;
      const Vec2<Register> offset = broadcast<Register>(hub) - vertex;
      const Register along = dot(offset, along_face);
      const Register height = cross(along_face, offset);
      // A wheel touches a face only from its front and between its ends.
      const Register outside = max(max(-along, along - column(Course::face_length)), -height);
      const Register gap = height - wheel.radius;
      sort_out(select(outside > 0.F, max(gap, outside), gap), index);
    }
    for (const Part part : {front_flipper, rear_flipper, chassis_part}) {
      const CapsuleSize& size = sizes_[part];
      if (size.length == 0) continue;
      const auto capsule =
          size.at(broadcast<Register>(roots[part]), broadcast<Register>(axes[part]));
      const Register along = clamp(capsule.nearest_along(vertex), 0.F, size.length);
      const Register gap = length(capsule.centre_at(along) - vertex) - capsule.radius_at(along);
      sort_out(select(corner, gap, Register(far)), wheel_count + part);
    }
  }

  shortlist.clearance = min(shortlist.clearance, smallest(clearance));
  return shortlist;
}

Candidate BroadPhase::describe(const Query& query, int key) const {
  const Course& course = *query.course;
  const int index = key / keys_per_vertex;
  const int feature = key % keys_per_vertex;
  Candidate candidate;
  candidate.key = key;
  candidate.start = course.vertex(index) - query.origin;
  candidate.direction = {course.column(Course::along_x)[index],
                         course.column(Course::along_z)[index]};
  candidate.friction = query.friction.face;
  if (feature < wheel_count) {
    if (candidate.direction.x < Friction::wall_cosine)
      candidate.friction = min(candidate.friction, query.friction.wall);
    candidate.part = wheels_[feature].part;
    candidate.along_min = candidate.along_max = wheels_[feature].along;
    // A long face is cut short behind the robot, where floats would be too coarse.
    const float behind = dot(query.centre - candidate.start, candidate.direction) -
                         2 * (reach_ + query.margin + look_around);
    candidate.start = candidate.start + candidate.direction * max(behind, 0.F);
    candidate.length =
        dot(course.vertex(index + 1) - query.origin - candidate.start, candidate.direction);
  } else {
    candidate.part = static_cast<Part>(feature - wheel_count);
    candidate.along_min = 0;
    candidate.along_max = sizes_[candidate.part].length;
    candidate.length = 0;
    if (course.column(Course::bend)[index] >= sharp_bend) candidate.friction = query.friction.edge;
  }
  if (candidate.part == chassis_part)
    candidate.friction = min(candidate.friction, chassis_friction_);
  return candidate;
}

}  // namespace grouser
