#include "learn/train_settings.hpp"

namespace grouser {

std::int64_t TrainSettings::get_default_steps() const {
  return method == "ppo" ? 45'000'000 : 80'000'000;
}

std::int64_t TrainSettings::total_steps() const { return steps > 0 ? steps : get_default_steps(); }

std::shared_ptr<const OwnCourses> TrainSettings::own_courses(const Robot& robot) const {
  return courses.empty() ? nullptr : std::make_shared<OwnCourses>(courses, robot, course_share);
}

std::vector<Field> TrainSettings::fields() {
  SmoothCosts& costs = ppo.costs;
  PaperWeights& weights = d3qn.weights;
  D3qnSettings& agent = d3qn.agent;
  return {
      {"format", &format, "the version of this file's format", format_version, format_version},
      {.key = "method",
       .target = &method,
       .help = "how to learn",
       .choices = {"ppo", "icm-d3qn", "d3qn"}},
      {"seed", &seed, "the same seed gives the same policy on one machine", 0, 1e15},
      {"steps", &steps, "decisions to train for; 0 is the method's default", 0, 1e12},
      {"validations", &validations, "times to validate and save", 1, 1000},
      {"validation_episodes", &validation_episodes, "episodes in each validation", 1, 1e6},
      {"reflex_samples", &reflex_samples, "manoeuvres to learn the reflex from; 0 makes none", 0,
       1e8},
      {"course_share", &course_share, "of episodes on your own courses, if you give any", 0.01, 1},

      {"ppo.period_s", &ppo.period, "between decisions", 0.04, 2},
      {"ppo.retry_share", &ppo.retry_share, "of episodes that repeat a recent failure", 0, 0.9},
      {"ppo.slick_share", &ppo.slick_share, "of episodes whose risers give a wheel little grip", 0,
       1},
      {"ppo.width", &ppo.width, "of the policy's hidden layers", 8, 512},
      {"ppo.layers", &ppo.layers, "hidden layers", 1, 6},
      {"ppo.critic_width", &ppo.critic_width, "of the critic's hidden layers", 8, 512},
      {"ppo.robots", &ppo.robots, "simulated side by side; rounded up to a multiple of 128", 128,
       16384},
      {"ppo.horizon", &ppo.horizon, "decisions of each robot between updates", 1, 256},
      {"ppo.epochs", &ppo.epochs, "passes over each rollout", 1, 100},
      {"ppo.minibatch_size", &ppo.minibatch_size, "decisions in each update", 128, 1e6},
      {"ppo.learning_rate", &ppo.learning_rate, "at the start; it falls to zero", 1e-7, 0.1},
      {"ppo.discount", &ppo.discount, "for each decision", 0.5, 1},
      {"ppo.trace_decay", &ppo.trace_decay, "lambda of the advantage estimate", 0, 1},
      {"ppo.clip", &ppo.clip, "of the probability ratio", 0.01, 1},
      {"ppo.entropy_weight", &ppo.entropy_weight, "of the bonus for exploring", 0, 1},
      {"ppo.final_deviation", &ppo.final_deviation, "the most that actions scatter at the end",
       0.01, 1},
      {"ppo.slam_cost", &costs.slam, "for pitching faster than the calm rate", 0, 100},
      {"ppo.calm_pitch_rate_rad_s", &costs.calm_pitch_rate, "pitching up to this is no slam", 0,
       10},
      {"ppo.delay_cost", &costs.delay, "for each second lost to slipping", 0, 100},
      {"ppo.holdup_cost", &costs.holdup,
       "for each second of being held up, once it has gone on for a few", 0, 100},
      {"ppo.torque_cost", &costs.torque, "for each second at full flipper torque, squared", 0, 100},
      {"ppo.stall_cost", &costs.stall, "for each second with a flipper stalled", 0, 100},
      {"ppo.butting_cost", &costs.butting,
       "for each second with the leading flipper's tip driven against a wall", 0, 100},
      {"ppo.flipper_travel_cost", &costs.flipper_travel, "for each radian that a flipper turns", 0,
       100},
      {"ppo.lift_cost", &costs.lift, "for each second with the main tracks off the ground", 0, 100},
      {"ppo.unrest_cost", &costs.unrest,
       "more on level ground, for each second lifted or tilted and each radian turned", 0, 100},
      {"ppo.stuck_cost", &costs.stuck, "for getting stuck", 0, 1000},
      {"ppo.tipping_cost", &costs.tipping, "for tipping over", 0, 1000},

      {"d3qn.learning_rate", &agent.learning_rate, "at the start (Table 2)", 1e-7, 0.1},
      {"d3qn.final_learning_rate", &d3qn.final_learning_rate, "at the end", 0, 0.1},
      {"d3qn.discount", &agent.discount, "gamma", 0.5, 1},
      {"d3qn.target_period", &agent.target_period, "updates between copies to the target", 1, 1e6},
      {"d3qn.batch_size", &agent.batch_size, "a multiple of 32 (Table 2)", 32, 8192},
      {"d3qn.decisions_per_update", &d3qn.decisions_per_update, "the update ratio", 1, 2048},
      {"d3qn.replay_size", &d3qn.replay_size, "transitions (Table 2)", 4096, 1e8},
      {"d3qn.warm_up", &d3qn.warm_up, "transitions gathered before learning", 1, 1e8},
      {"d3qn.final_exploration", &d3qn.final_exploration, "epsilon, which starts at 1", 0, 1},
      {"d3qn.exploration_share", &d3qn.exploration_share, "of the run over which epsilon falls",
       0.001, 1},
      {"d3qn.max_noise_m", &d3qn.max_noise, "the most height noise that an episode draws", 0, 1},
      {"d3qn.retry_share", &d3qn.retry_share, "of episodes that repeat a recent failure", 0, 0.9},
      {"d3qn.curiosity_scale", &agent.curiosity_scale, "eta (Eq. 12)", 0, 100},
      {"d3qn.forward_weight", &agent.forward_weight, "beta F (Eq. 15)", 0, 1},
      {"d3qn.inverse_weight", &agent.inverse_weight, "beta I (Eq. 15)", 0, 1},
      {"d3qn.flipper_threshold", &weights.flipper_threshold, "lambda 1, per degree (Eq. 4)", 0, 10},
      {"d3qn.pitch_threshold", &weights.pitch_threshold, "lambda 2, per degree (Eq. 6)", 0, 10},
      {"d3qn.flipper_weight", &weights.flipper, "kappa 1 (Eq. 10)", 0, 1},
      {"d3qn.pitch_weight", &weights.pitch, "kappa 2 (Eq. 10)", 0, 1},
      {"d3qn.contact_weight", &weights.contact, "kappa 3 (Eq. 10)", 0, 1},
      {"d3qn.end_reward", &weights.end, "R (Eq. 9)", 0, 100},
  };
}

}  // namespace grouser
