// The default method: PPO on the costs that an operator cares about, in field conditions.
#include "agents/ppo.hpp"
#include "base/parallel.hpp"
#include "learn/method.hpp"
#include "learn/smooth_squad.hpp"

namespace grouser {
namespace {

constexpr int robots_per_actor = 128;
constexpr float reward_scale = 0.3;  // Brings returns near 1, where the critic learns fastest.
constexpr float initial_deviation = 0.9;

Conditions field_conditions(const PpoPlan& plan) {
  return {
      .kind = Conditions::Kind::field, .noise = 0, .friction = {}, .slick_share = plan.slick_share};
}

CourseSource field_courses(const Robot& robot, const TrainSettings& settings) {
  CourseSource courses = find_courses("random").front();
  courses.own = settings.own_courses(robot);
  return courses;
}

Task field_task(const Robot& robot, const PpoPlan& plan, const CourseSource& courses) {
  const auto draw = [robot, courses, conditions = field_conditions(plan)](Random& random) {
    return draw_scenario(robot, courses, conditions, {0, 0}, Random(random.next()));
  };
  return {robot, Layout::smooth(robot, plan.period), draw, plan.retry_share};
}

PpoSettings agent_settings(const PpoPlan& plan, const Layout& layout) {
  return {.observations = layout.inputs(),
          .critic_observations = layout.inputs() + SmoothSquad::privileged_inputs,
          .actions = layout.outputs(),
          .actor_hidden = std::vector(plan.layers, plan.width),
          .critic_hidden = std::vector(plan.layers, plan.critic_width),
          .clip = plan.clip,
          .entropy_weight = plan.entropy_weight,
          .initial_deviation = initial_deviation,
          .epochs = plan.epochs,
          .minibatch_size = plan.minibatch_size};
}

/// Robots that one thread drives, and the rollout that they leave.
class Actor {
 public:
  Actor(const Task& task, const PpoPlan& plan, const Ppo& agent, Random random)
      : blocks(plan.horizon, agent.make_experience(robots_per_actor)),
        plan_(&plan),
        random_(random),
        workspace_(agent, robots_per_actor),
        spare_(blocks.front().observations),
        steps_(plan.horizon),
        rows_(robots_per_actor) {
    for (int i = 0; i < robots_per_actor / Squad::width; ++i)
      squads_.emplace_back(task, plan.costs, random.fork(i));
    for (int robot = 0; robot < robots_per_actor; ++robot) {
      squads_[robot / Squad::width].observe(robot % Squad::width, rows_[robot]);
    }
  }

  void play(const Ppo& agent, float progress) {
    progress_ = progress;
    tally = {};
    for (int time = 0; time < plan_->horizon; ++time) {
      load_rows(blocks[time].observations);
      agent.act(blocks[time], workspace_, random_);
      for (std::size_t i = 0; i < squads_.size(); ++i)
        step(agent, squads_[i], i * Squad::width, time);
    }
    estimate_advantages(estimate_values(agent));
  }

  std::vector<Experience> blocks;
  Tally tally;

 private:
  using PerRobot = std::array<float, robots_per_actor>;
  struct Step {
    PerRobot rewards;
    PerRobot continues;  ///< 0 where an episode ended.
  };

  void load_rows(Batch& batch) const {
    std::array<const float*, robots_per_actor> rows;
    for (int robot = 0; robot < robots_per_actor; ++robot) rows[robot] = rows_[robot].data();
    load_samples(rows, batch);
  }

  PerRobot estimate_values(const Ppo& agent) {
    PerRobot values;
    load_rows(spare_);
    agent.estimate(spare_, workspace_, values);
    return values;
  }

  void step(const Ppo& agent, SmoothSquad& squad, int first, int time) {
    const Batch& actions = blocks[time].actions;
    for (int lane = 0; lane < Squad::width; ++lane) {
      squad.aim(lane, {actions.at(0, first + lane), actions.at(1, first + lane)});
    }
    const Lanes rewards = squad.run(progress_);
    for (int lane = 0; lane < Squad::width; ++lane) {
      SmoothSquad::Row& row = rows_[first + lane];
      float future = 0;
      if (squad.squad().outcome(lane) == Outcome::timed_out) {
        // Running out of time is the trial's doing, not the robot's: its future still counts.
        squad.observe(lane, row);
        agent.critic().evaluate(row, {&future, 1});
      }
      const bool ended = squad.squad().settle(lane, rewards[lane], tally);
      steps_[time].rewards[first + lane] = reward_scale * rewards[lane] + plan_->discount * future;
      steps_[time].continues[first + lane] = ended ? 0 : 1;
      squad.observe(lane, row);
    }
  }

  /// Generalised advantage estimation, from the last step back.
  void estimate_advantages(PerRobot next_values) {
    PerRobot advantages = {};
    for (int time = plan_->horizon - 1; time >= 0; --time) {
      Experience& block = blocks[time];
      for (int robot = 0; robot < robots_per_actor; ++robot) {
        const float carry = plan_->discount * steps_[time].continues[robot];
        const float surprise =
            steps_[time].rewards[robot] + carry * next_values[robot] - block.values[robot];
        advantages[robot] = surprise + carry * plan_->trace_decay * advantages[robot];
        block.advantages[robot] = advantages[robot];
        block.returns[robot] = advantages[robot] + block.values[robot];
        next_values[robot] = block.values[robot];
      }
    }
  }

  const PpoPlan* plan_;
  float progress_ = 0;
  Random random_;
  Ppo::Workspace workspace_;
  Batch spare_;
  std::vector<Step> steps_;
  std::vector<SmoothSquad> squads_;
  std::vector<SmoothSquad::Row> rows_;
};

class PpoMethod final : public Method {
 public:
  PpoMethod(const Robot& robot, const TrainSettings& settings, Random random)
      : plan_(settings.ppo),
        courses_(field_courses(robot, settings)),
        task_(field_task(robot, plan_, courses_)),
        agent_(agent_settings(plan_, task_.layout), random.fork(0)),
        random_(random.fork(1)) {
    const int count = (plan_.robots + robots_per_actor - 1) / robots_per_actor;
    actors_.reserve(count);
    for (int i = 0; i < count; ++i) {
      for (const Experience& block :
           actors_.emplace_back(task_, plan_, agent_, random.fork(2 + i)).blocks) {
        rollout_.push_back(&block);
      }
    }
  }

  Round advance(double progress, int threads) override {
    const auto done = static_cast<float>(progress);
    agent_.limit_deviation(std::lerp(initial_deviation, plan_.final_deviation, done));
    parallel_for(static_cast<int>(actors_.size()), threads,
                 [&](int job) { actors_[job].play(agent_, done); });
    const PpoLosses losses =
        agent_.update(rollout_, plan_.learning_rate * (1 - done), random_, threads);

    Round round;
    round.decisions = static_cast<std::int64_t>(rollout_.size()) * robots_per_actor;
    round.updates =
        plan_.epochs * std::max<std::int64_t>(round.decisions / plan_.minibatch_size, 1);
    for (const Actor& actor : actors_) round.tally += actor.tally;
    const std::vector<float> deviations = agent_.deviations();
    round.losses = {{"value_loss", losses.value},
                    {"approximate_kl", losses.approximate_kl},
                    {"clip_share", losses.clip_share},
                    {"deviation", (deviations[front] + deviations[rear]) / 2}};
    return round;
  }

  [[nodiscard]] Policy policy() const override {
    return {"ppo", task_.robot, task_.layout, agent_.actor()};
  }
  [[nodiscard]] std::vector<float> snapshot() const override { return agent_.snapshot(); }
  void restore(std::span<const float> snapshot) override { agent_.restore(snapshot); }
  [[nodiscard]] CourseSource courses() const override { return courses_; }
  [[nodiscard]] Conditions conditions() const override { return field_conditions(plan_); }

 private:
  PpoPlan plan_;
  CourseSource courses_;
  Task task_;
  Ppo agent_;
  Random random_;
  std::vector<Actor> actors_;
  std::vector<const Experience*> rollout_;
};

}  // namespace

std::unique_ptr<Method> make_ppo_method(const Robot& robot, const TrainSettings& settings,
                                        Random random) {
  return std::make_unique<PpoMethod>(robot, settings, random);
}

}  // namespace grouser
