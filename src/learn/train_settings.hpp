#pragma once

#include "agents/d3qn.hpp"
#include "base/settings.hpp"
#include "learn/default_reflex.hpp"
#include "learn/paper_reward.hpp"
#include "model/own_courses.hpp"

namespace grouser {

/// For `icm-d3qn` and `d3qn`.
struct D3qnPlan {
  D3qnSettings agent = {.discount = 0.96, .curiosity_scale = 0.003, .target_period = 2000};
  PaperWeights weights = {.end = 0.7};
  float final_learning_rate = 1e-5;
  float final_exploration = 0.03;
  float exploration_share = 0.2;
  int decisions_per_update = 64;
  std::int64_t replay_size = 8'000'000;
  std::int64_t warm_up = 200'000;
  float max_noise = 0.1;
  float retry_share = 0.5;
};

/// What the default method pays for, besides a radian of pitch travel, which costs 1.
struct SmoothCosts {
  float slam = 1.2;
  float calm_pitch_rate = 0.2;
  float delay = 0.15;
  float holdup = 1.2;
  float torque = 0.03;
  float stall = 0.5;
  float butting = 0.35;
  float flipper_travel = 0.05;
  float lift = 0.015;
  float unrest = 0.12;
  float stuck = 12;
  float tipping = 18;
};

/// For `ppo`.
struct PpoPlan {
  SmoothCosts costs;
  float period = 0.3;
  float retry_share = 0.3;
  float slick_share = 0.25;
  int width = 64;
  int layers = 3;
  int critic_width = 64;
  int robots = 2048;
  int horizon = 24;
  int epochs = 1;
  int minibatch_size = 1024;
  float learning_rate = 3e-3;
  float discount = 0.975;
  float trace_decay = 0.87;
  float clip = 0.2;
  float entropy_weight = 0.008;
  float final_deviation = 0.2;
};

struct TrainSettings {
  static constexpr int format_version = 1;

  int format = format_version;
  std::string method = "ppo";
  std::int64_t seed = 1;
  std::int64_t steps = 0;  ///< Decisions. 0 stands for the method's default.
  int validations = 10;
  int validation_episodes = 2048;
  int reflex_samples = ReflexSettings{}.samples;
  float course_share = 0.25;
  std::vector<CourseText> courses;  ///< The user's own. They are no field, but files of the run.
  PpoPlan ppo;
  D3qnPlan d3qn;

  std::vector<Field> fields();
  [[nodiscard]] std::int64_t get_default_steps() const;
  [[nodiscard]] std::int64_t total_steps() const;
  /// Null if there are none. Throws InputError.
  [[nodiscard]] std::shared_ptr<const OwnCourses> own_courses(const Robot& robot) const;
};

}  // namespace grouser
