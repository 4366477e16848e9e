// Finds which parts of one robot are near which parts of the ground. It runs only when the robot
// has used up its clearance, and tests a register of neighbouring vertices at a time.
#pragma once

#include <span>

#include "model/course.hpp"
#include "model/outline.hpp"

namespace grouser {

/// The three capsules. The flippers have the values of their `End`.
enum Part { front_flipper = front, rear_flipper = rear, chassis_part };

/// A part of the robot and a piece of ground that may touch soon: a wheel and a face, or a whole
/// capsule and a corner, which is a face of no length.
struct Candidate {
  int key;  ///< The same for as long as it is the same pair.
  Part part;
  float along_min;  ///< The stretch of the capsule's axis that can touch.
  float along_max;
  Point start;  ///< Of the face, from the origin.
  Point direction;
  float length;
  float friction;
};

class BroadPhase {
 public:
  /// More than touch at once on any but the finest profiles. There, pairs are thinned out.
  static constexpr int capacity = 20;

  struct Result {
    std::array<Candidate, capacity> candidates;  ///< The nearest first.
    int count;
    /// No other pair can touch until some wheel has moved this far.
    float clearance;
  };

  /// Where one robot is.
  struct Query {
    const Course* course;
    Friction friction;
    Point origin;
    Point centre;  ///< Of the chassis, from the origin.
    Outline<float> outline;
    float margin;  ///< Pairs nearer than this become candidates.
  };

  explicit BroadPhase(const Robot& robot);

  /// `cursor` is a face near the robot, and is moved along with it.
  void search(const Query& query, int& cursor, Result& result) const;

  [[nodiscard]] const CapsuleSize& size(Part part) const { return sizes_[part]; }

 private:
  struct Wheel {
    Part part;
    float along;
    float radius;
  };
  static constexpr int wheel_count = 4;

  class Shortlist;

  [[nodiscard]] Shortlist gather(const Query& query, int& cursor, int thinning) const;
  [[nodiscard]] Candidate describe(const Query& query, int key) const;

  std::array<CapsuleSize, 3> sizes_;
  std::array<Wheel, wheel_count> wheels_;
  float reach_;
  float chassis_friction_;
};

}  // namespace grouser
