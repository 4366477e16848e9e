#pragma once

#include "gym/stability_reward.hpp"
#include "io/evaluation.hpp"
#include "learn/train_settings.hpp"

namespace grouser {

/// The task of an outside learner, in the user's words. By default it is the default method's.
struct EnvironmentSettings {
  std::string course = "random";
  std::string reward = "default";
  EvaluationSettings world;  ///< For the robot, the conditions and the threads.
  TrainSettings training;    ///< For the decision period and the default costs.
  StabilityWeights stability;

  EnvironmentSettings();
  std::vector<Field> fields();
};

}  // namespace grouser
