// Trials in Gazebo: the planar trials' episodes, runtime, referee and metrics, on ground in 3D.
#pragma once

#include "eval/trace.hpp"
#include "eval/trial.hpp"
#include "gazebo/sites.hpp"

namespace grouser {

/// All that the episodes of one controller on one course share.
struct Crossings {
  const Robot& robot;
  const Controller& controller;
  const SiteSource& source;
  const TrialSettings& settings;  ///< In lab or lidar conditions.
  bool open_network = false;      ///< As for `Engine`.

  /// One episode of `run_crossings` again, seen from the side.
  [[nodiscard]] Trace trace(int episode) const;
  /// Writes the first episode's world as `stem`.sdf and `stem`.stl, to be driven by hand.
  void keep_world(const std::filesystem::path& stem) const;
};

/// A trial for each, all of which have the same settings. Throws InputError.
std::vector<Trial> run_crossings(std::span<const Crossings> rows);

}  // namespace grouser
