#include "robot_import/flipper_search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"

namespace grouser {
namespace {

using Kind = Description::Joint::Kind;

constexpr double max_skew = 5 * degree;  // Of a hinge, from the robot's width.
constexpr double least_range = 10 * degree;
constexpr float shortest = 0.05;          // m
constexpr double max_hinge_height = 0.3;  // Above the ground, as a share of the chassis's length.
constexpr double max_off_centre = 0.1;    // Of a single arm, as a share of the chassis's width.
constexpr float pair_tolerance = 0.02;    // m

bool is_long(const Belt& belt) { return belt.length >= max(shortest, belt.root_radius / 2); }

Point lever_of(const Swing& swing) { return side_view(swing.body.centre_of_mass) - swing.hinge; }

/// A flipper whose mesh is missing has the outline of one with the same mass in the same place.
void borrow_outline(const Posed& posed, Swing& swing, std::span<const Swing> others) {
  const float lever = length(lever_of(swing));
  const auto lender = std::ranges::find_if(others, [&](const Swing& other) {
    return other.body.missing() == nullptr && is_long(other.belt) && lever > shortest / 2 &&
           std::abs(other.body.mass - swing.body.mass) < 0.01 * swing.body.mass &&
           abs(length(lever_of(other)) - lever) < 0.01F * lever;
  });
  if (lender == others.end()) return;
  swing.lender = lender->joint;
  swing.belt = lender->belt;
  swing.belt.angle = std::atan2(lever_of(swing).z, lever_of(swing).x);
  const Position half = {0, lender->bounds.size().y / 2, 0};
  const Position middle = {swing.hinge.x, swing.body.centre_of_mass.y,
                           posed.joints[swing.joint].origin.z};
  swing.bounds = {middle - half, middle + half};
}

Swing fit_swing(const Posed& posed, int joint) {
  Swing swing = {joint, side_view(posed.joints[joint].origin), posed.carried_by(joint), {}, {}};
  swing.bounds = bounds_of(swing.body.points());
  std::vector<Point> outline;
  for (const Description::Shape* shape : swing.body.shapes) {
    for (const Point& corner : compute_outline(*shape, side_view))
      outline.push_back(corner - swing.hinge);
  }
  if (!outline.empty()) swing.belt = fit_belt(convex_hull(outline));
  return swing;
}

/// Omits the joints that carry another long shape's joint, unless they are `named`: they cannot be
/// flippers, and fitting them takes quadratic time on a long chain.
std::vector<Swing> swings_of(const Posed& posed, std::span<const std::string> named) {
  std::vector<int> hinges;
  for (int index = 0; index < std::ssize(posed.joints); ++index) {
    if (is_flipper_hinge(posed.joints[index])) hinges.push_back(index);
  }
  std::ranges::sort(hinges, std::greater(), [&](int joint) {
    return posed.links[posed.joints[joint].child].preorder_index;
  });
  std::vector<Swing> swings;
  for (const int joint : hinges) {
    const bool carries_long_shape = std::ranges::any_of(swings, [&](const Swing& inner) {
      return posed.carries(joint, posed.joints[inner.joint].parent) && is_long(inner.belt);
    });
    if (!carries_long_shape || std::ranges::contains(named, posed.joints[joint].name))
      swings.push_back(fit_swing(posed, joint));
  }
  std::ranges::sort(swings, {}, &Swing::joint);
  for (Swing& swing : swings) {
    if (swing.body.missing() != nullptr) borrow_outline(posed, swing, swings);
  }
  std::erase_if(swings, [](const Swing& swing) { return !is_long(swing.belt); });
  return swings;
}

/// Completes a sentence that begins with the name of a joint that is not a flipper's.
std::string explain_rejected_joint(const Posed& posed, int index) {
  const Description::Joint& joint = posed.joints[index];
  if (joint.type != "revolute" && joint.type != "continuous")
    return fmt::format("is a {} joint; a flipper's joint must be revolute or continuous",
                       joint.type);
  if (!(joint.upper - joint.lower >= least_range)) {
    return fmt::format(
        "has limits {:.4g} to {:.4g} rad; expected a range of {:.0f} degrees or more", joint.lower,
        joint.upper, least_range / degree);
  }
  if (!is_flipper_hinge(joint)) {
    return fmt::format(
        "turns about an axis {:.0f} degrees from the robot's width; expected at most {:.0f}. Check "
        "its <axis>, --forward and --up",
        std::acos(std::abs(joint.axis.y)) / degree, max_skew / degree);
  }
  if (const Description::Shape* shape = posed.carried_by(index).missing()) {
    return "carries a shape that cannot be loaded: " +
           (shape->error.empty() ? shape->mesh + " was not found; give --mesh-path" : shape->error);
  }
  return fmt::format("carries no shape with {} m or more from the hinge to the tip's axle",
                     shortest);
}

std::vector<Swing> those_named(const Posed& posed, const std::vector<Swing>& swings,
                               std::span<const std::string> names) {
  std::vector<Swing> named;
  for (const std::string& name : names) {
    const int joint = posed.joint_named(name, "--flipper");
    const auto found = std::ranges::find(swings, joint, &Swing::joint);
    if (found == swings.end())
      throw InputError("--flipper: {} {}", name, explain_rejected_joint(posed, joint));
    if (!std::ranges::contains(named, joint, &Swing::joint)) named.push_back(*found);
  }
  return named;
}

/// What carries another is a manipulator, or a track on a rocker.
std::vector<Swing> outermost(const Posed& posed, const std::vector<Swing>& swings) {
  std::vector<Swing> last;
  std::ranges::copy_if(swings, std::back_inserter(last), [&](const Swing& swing) {
    return std::ranges::none_of(swings, [&](const Swing& other) {
      return posed.carries(swing.joint, posed.joints[other.joint].parent);
    });
  });
  return last;
}

bool is_on_moving_part(const Posed& posed, const Swing& swing) {
  return posed.find_moving_joint(posed.joints[swing.joint].parent) >= 0;
}

bool are_pair(const Swing& left, const Swing& right, const Bounds& chassis) {
  return left.bounds.middle().y > chassis.middle().y &&
         right.bounds.middle().y < chassis.middle().y &&
         length(left.hinge - right.hinge) < pair_tolerance &&
         abs(left.belt.length - right.belt.length) < pair_tolerance;
}

/// Of the shapes that reach down near the lowest, so that nothing overhead counts.
Bounds lower_chassis(const Posed& posed, const std::vector<Swing>& swings) {
  const Assembly chassis = posed.assemble([&](int link) {
    return std::ranges::none_of(
        swings, [&](const Swing& swing) { return posed.carries(swing.joint, link); });
  });
  const Bounds whole = bounds_of(chassis.points());
  Bounds lower;
  for (const Description::Shape* shape : chassis.shapes) {
    const Bounds part = bounds_of(shape->get_points());
    if (part.low.z > whole.low.z + 0.1 * whole.size().x) continue;
    lower.add(part.low);
    lower.add(part.high);
  }
  return lower;
}

/// Keeps the pairs, or with none, what is fixed to the chassis. Returns whether that settles it.
bool narrow_down(const Posed& posed, std::vector<Swing>& swings, const Bounds& chassis,
                 bool named) {
  const std::vector<Swing> all = swings;
  const auto is_unpaired = [&](const Swing& swing) {
    return std::ranges::none_of(all, [&](const Swing& other) {
      return are_pair(swing, other, chassis) || are_pair(other, swing, chassis);
    });
  };
  if (!std::ranges::all_of(all, is_unpaired)) {
    if (!named) std::erase_if(swings, is_unpaired);
    if (swings[0].bounds.middle().y < swings[1].bounds.middle().y) std::swap(swings[0], swings[1]);
    return swings.size() == 2;
  }
  if (named) return swings.size() < 2;
  std::erase_if(swings, [&](const Swing& swing) { return is_on_moving_part(posed, swing); });
  return swings.empty() ||
         (swings.size() == 1 && std::abs(swings[0].bounds.middle().y - chassis.middle().y) <
                                    max_off_centre * chassis.size().y);
}

}  // namespace

bool FlipperSearch::has_joint(int joint) const {
  return std::ranges::contains(found | std::views::join, joint, &Swing::joint);
}

bool FlipperSearch::carries(const Posed& posed, int link) const {
  return std::ranges::any_of(found | std::views::join,
                             [&](const Swing& swing) { return posed.carries(swing.joint, link); });
}

bool is_flipper_hinge(const Description::Joint& joint) {
  return joint.kind == Kind::turning && joint.upper - joint.lower >= least_range &&
         std::abs(joint.axis.y) >= std::cos(max_skew);
}

FlipperSearch find_flippers(const Posed& posed, std::span<const std::string> named) {
  const std::vector<Swing> swings = named.empty()
                                        ? outermost(posed, swings_of(posed, named))
                                        : those_named(posed, swings_of(posed, named), named);
  const Bounds chassis = lower_chassis(posed, swings);
  FlipperSearch search;
  if (chassis.empty()) return search;
  for (const Swing& swing : swings) {
    const bool low = swing.hinge.z - chassis.low.z < max_hinge_height * chassis.size().x;
    if (low || !named.empty())
      search.found[swing.hinge.x > chassis.middle().x ? front : rear].push_back(swing);
  }
  for (const End end : ends) {
    if (narrow_down(posed, search.found[end], chassis, !named.empty())) continue;
    std::vector<std::string> names;
    for (const Swing& swing : search.found[end]) names.push_back(posed.joints[swing.joint].name);
    search.doubt =
        fmt::format("at the {}, {} could be flippers, but are not one like pair or one central arm",
                    end == front ? "front" : "rear", fmt::join(names, ", "));
  }
  return search;
}

}  // namespace grouser
