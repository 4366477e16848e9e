#include "robot_import/search_check.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "robot_import/survey.hpp"

namespace grouser {
namespace {

/// m, from a joint to the middle of its load. A wheel or a main track is centred on its joint.
constexpr float min_lever = 0.025;

/// The flags for the axes in which the most flippers are found, if any are.
std::string suggest_axes(const Description& description, std::span<const Entry> pose) {
  std::string flags;
  std::size_t max_count = 0;
  for (const auto& [forward, up] :
       {std::pair("x", "z"), {"y", "z"}, {"x", "y"}, {"z", "y"}, {"y", "x"}, {"z", "x"}}) {
    const Posed posed = pose_in(description, forward, up, pose);
    const FlipperSearch search = find_flippers(posed, {});
    if (!search.doubt.empty() || search.count() <= max_count) continue;
    max_count = search.count();
    flags = fmt::format("--up {0} and --forward {1} or -{1}", up, forward);
  }
  return flags;
}

bool has_lever(const Posed& posed, int joint) {
  const Assembly load = posed.carried_by(joint);
  const Bounds bounds = bounds_of(load.points());
  const Position middle = bounds.empty() ? load.centre_of_mass : bounds.middle();
  return length(side_view(middle - posed.joints[joint].origin)) >= min_lever;
}

/// Repeats the search as if the immovable `joints` could turn. If that finds more flippers than
/// `search`, returns the names of those joints among them.
std::vector<std::string> find_immovable_flippers(Posed posed, const FlipperSearch& search,
                                                 std::span<const int> joints) {
  for (const int index : joints) {
    Description::Joint& joint = posed.joints[index];
    if (!has_lever(posed, index)) continue;
    if (!joint.is_pinned()) joint.axis = y_axis;
    joint.set_limits(joint.lower, joint.lower + pi);
  }
  const FlipperSearch freed = find_flippers(posed, {});
  std::vector<std::string> names;
  if (!freed.doubt.empty() || (freed.count() <= search.count() && search.doubt.empty()))
    return names;
  for (const Swing& swing : freed.found | std::views::join) {
    if (std::ranges::contains(joints, swing.joint)) names.push_back(posed.joints[swing.joint].name);
  }
  return names;
}

/// Exporters leave limits of zero where none were typed in, which would make flippers chassis.
void reject_pinned_flippers(const Posed& posed, const FlipperSearch& search) {
  std::vector<int> pinned;
  for (int index = 0; index < std::ssize(posed.joints); ++index) {
    if (posed.joints[index].is_pinned()) pinned.push_back(index);
  }
  if (pinned.empty()) return;
  const std::vector<std::string> names = find_immovable_flippers(posed, search, pinned);
  if (names.empty()) return;
  throw InputError(
      "{}: what looks like a flipper has no room between its limits, at {}. Give its limits in "
      "the file or, if it is none, name the flippers with --flipper",
      posed.source, fmt::join(names, names.size() == 2 ? " and " : ", "));
}

/// Returns the fixed joints that carry what looks like a flipper. Each depth of the tree is tried
/// separately, since the chassis above a flipper and the parts below it may be fixed too.
std::vector<std::string> find_fixed_flippers(const Posed& posed, const FlipperSearch& search) {
  constexpr int max_depth = 6;
  std::array<std::vector<int>, max_depth> joints_by_depth;
  for (int index = 0; index < std::ssize(posed.joints); ++index) {
    const Description::Joint& joint = posed.joints[index];
    if (joint.type != "fixed" || search.carries(posed, joint.child)) continue;
    int depth = 0;
    for (int above = posed.joint_above(index); above >= 0 && depth < max_depth;
         above = posed.joint_above(above))
      ++depth;
    if (depth < max_depth) joints_by_depth[depth].push_back(index);
  }
  for (const std::vector<int>& joints : joints_by_depth) {
    if (joints.empty()) continue;
    std::vector<std::string> names = find_immovable_flippers(posed, search, joints);
    if (!names.empty()) return names;
  }
  return {};
}

std::string describe_fixed_joints(std::span<const std::string> names) {
  return fmt::format(
      "{} {} what looks like a flipper", fmt::join(names, ", "),
      names.size() == 1 ? "is a fixed joint, and carries" : "are fixed joints, and each carries");
}

void reject_unloaded_shapes(const Posed& posed) {
  const Assembly whole = posed.assemble([](int /*link*/) { return true; });
  if (whole.missing() != nullptr) reject_missing(posed, *whole.missing());
  // The visuals of a part without collision shapes are not among those of the whole robot.
  for (int joint = 0; joint < std::ssize(posed.joints); ++joint) {
    if (!is_flipper_hinge(posed.joints[joint])) continue;
    if (const auto* shape = posed.carried_by(joint).missing()) reject_missing(posed, *shape);
  }
}

[[noreturn]] void reject_search(const Description& description, const Posed& posed,
                                const FlipperSearch& search, const RobotRequest& request) {
  const std::vector<std::string> fixed_joints = find_fixed_flippers(posed, search);
  const std::string fixed_message =
      describe_fixed_joints(fixed_joints) + "; a flipper's joint must be revolute or continuous";
  // A bumper can look like a fixed flipper, so that cause never hides another.
  const std::string suffix = fixed_joints.empty() ? "" : ". Also, " + fixed_message;
  try {
    if (!request.skip_missing_meshes) reject_unloaded_shapes(posed);
  } catch (const InputError& error) {
    throw InputError("{}{}", error.what(), suffix);
  }
  if (!search.doubt.empty())
    throw InputError("{}: {}; name each flipper's joint with --flipper{}", posed.source,
                     search.doubt, suffix);
  const std::string axes = suggest_axes(description, entries_in(request.pose, "--pose"));
  if (!axes.empty())
    throw InputError("{}: found no flippers with {} forward and {} up; try {}{}", posed.source,
                     request.forward, request.up, axes, suffix);
  if (!fixed_joints.empty()) throw InputError("{}: {}", posed.source, fixed_message);
  throw InputError(
      "{}: found no flippers, which are long shapes low on a chassis, on joints that turn about "
      "its width. If it has some, check that their joints are revolute with room between their "
      "limits and that they and the chassis have shapes, or name their joints with --flipper. A "
      "robot without any has nothing to train; for the reflex alone, write its file by hand, with "
      "no flipper sections",
      posed.source);
}

/// For a robot with flippers at one end. A pair of hinges at their height, elsewhere on the
/// chassis, may carry flippers whose only shapes could not be loaded.
void check_shapeless_hinges(const Posed& posed, const FlipperSearch& search, Figures& figures) {
  constexpr float tolerance = 0.05;  // m
  const Point known_hinge = search.found[search.found[front].empty() ? rear : front][0].hinge;
  std::vector<int> hinges;
  for (int index = 0; index < std::ssize(posed.joints); ++index) {
    const Description::Joint& joint = posed.joints[index];
    const Point offset = side_view(joint.origin) - known_hinge;
    if (is_flipper_hinge(joint) && !search.carries(posed, joint.child) &&
        abs(offset.z) < tolerance && abs(offset.x) > tolerance &&
        posed.carried_by(index).missing() != nullptr)
      hinges.push_back(index);
  }
  for (const int index : hinges) {
    const Description::Joint& joint = posed.joints[index];
    const auto coaxial_count = std::ranges::count_if(hinges, [&](int other) {
      return length(side_view(posed.joints[other].origin - joint.origin)) < tolerance;
    });
    if (coaxial_count != 2) continue;
    // A wheel has no limits and is balanced.
    if (joint.upper - joint.lower < 4 * pi || has_lever(posed, index))
      reject_missing(posed, *posed.carried_by(index).missing());
    figures.note(fmt::format(
        "Joint {} is balanced and has no limits and no loadable shape, so it is taken for a wheel.",
        joint.name));
  }
}

}  // namespace

void check_flipper_search(const Description& description, const Posed& posed,
                          const FlipperSearch& search, const RobotRequest& request,
                          Figures& figures) {
  const bool is_automatic = request.flippers.empty();
  if (is_automatic) reject_pinned_flippers(posed, search);
  if (search.count() == 0 || !search.doubt.empty())
    reject_search(description, posed, search, request);
  if (!is_automatic || (!search.found[front].empty() && !search.found[rear].empty())) return;
  if (!request.skip_missing_meshes) check_shapeless_hinges(posed, search, figures);
  if (const auto names = find_fixed_flippers(posed, search); !names.empty())
    figures.note(describe_fixed_joints(names) + ", which is imported as part of the chassis.");
}

}  // namespace grouser
