// Linear constraints between joint positions. A constraint that cannot be applied is recorded in
// `Joint::mimic_error`, and is an error only if it turns out to involve a flipper.
#pragma once

#include "robot_import/description.hpp"

namespace grouser {

/// An SDF gearbox: `angle[1] = -ratio * angle[0]`, where `angle[i]` is the rotation of `links[i]`
/// about `axes[i]`, relative to `reference_link`.
struct Gearbox {
  std::string name;
  std::array<int, 2> links;
  std::array<Position, 2> axes = {};
  std::optional<int> reference_link = {};
  double ratio = 1;
  std::string error = {};  ///< Why the fields after `links` could not be read, if so.
};

/// Constrains `follower` to `mimic`. Either joint may already follow another.
void add_mimic(Description& description, int follower, const Description::Mimic& mimic);

/// Constrains the two joints that turn the gearbox's links.
void add_gearbox(Description& description, const Gearbox& gearbox);

/// Call once, after all constraints were added. Points each follower at the independent joint of
/// its chain, and narrows its limits to the positions that this joint can give it.
void resolve_mimic_chains(Description& description);

}  // namespace grouser
