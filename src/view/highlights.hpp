// What of an evaluation is worth looking at.
#pragma once

#include "io/evaluation.hpp"

namespace grouser {

/// Whether the courses are made to be beyond the robot, so that stopping short is no failure.
bool is_hazard(const CourseSource& course);

/// Higher is worse: tipping over, then diverging, then not arriving, then the peak pitch rate.
/// From 1 up, the episode failed.
float badness(const Episode& episode, bool hazard);

/// The episode in the middle by badness.
int typical_episode(std::span<const Episode> episodes, bool hazard);
/// Up to `count` episodes, the worst first.
std::vector<int> worst_episodes(std::span<const Episode> episodes, bool hazard, int count);

bool is_fixed(const std::string& controller);
/// The controller that is on trial: the first that is not `fixed`, if there is one.
int subject_of(std::span<const std::string> controllers);
/// The N of the controller's class `colour-N` in web/src/scene.css.
int colour_of(std::span<const std::string> controllers, int controller);

/// An episode to show, with every controller in it.
struct Highlight {
  int course = 0;
  int episode = 0;
  bool typical = false;        ///< For the subject on that course.
  std::vector<int> worst_for;  ///< The controllers that did no worse on that course.
};

/// The worst episodes and the typical ones: those that matter most, until their traces would last
/// more than `seconds` together. There is at least one.
std::vector<Highlight> pick_highlights(const Evaluation& evaluation,
                                       std::span<const ResultRow> rows, double seconds);

/// For each moment, the pitch rate whose peak is the metric.
std::vector<float> pitch_rates(const Robot& robot, const Trace& trace);

}  // namespace grouser
