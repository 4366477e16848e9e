// Training as in Pan et al. 2023. While the robots act on the network of the last round, the
// learner works on the transitions of earlier rounds, so the two need no lock and no luck.
#include "base/parallel.hpp"
#include "learn/method.hpp"

namespace grouser {
namespace {

constexpr int explorer_count = 8;
constexpr int robots_per_explorer = 64;
constexpr int decisions_per_robot = 4;  // In each round.
constexpr int decisions_per_round = explorer_count * robots_per_explorer * decisions_per_robot;

using StateVector = std::array<float, Transition::state_size>;

/// Section 4.1.2: terrain, starting flipper angles and sensor noise are drawn for each episode.
Task paper_task(const Robot& robot, const D3qnPlan& plan, std::shared_ptr<const OwnCourses> own) {
  CourseSource courses = find_courses("random-paper").front();
  courses.own = std::move(own);
  const auto draw = [robot, max_noise = plan.max_noise, courses](Random& random) {
    const Pair<float> pose = {random.between(-4, 4) * paper_increment,
                              random.between(-4, 4) * paper_increment};
    Conditions conditions;
    const float share = random.uniform();
    conditions.noise = max_noise * share * share;
    return draw_scenario(robot, courses, conditions, pose, Random(random.next()));
  };
  return {robot, Layout::paper(robot), draw, plan.retry_share};
}

/// Few of the paper's random staircases are near its limit of 45 degrees, yet that is where its
/// checkpoints differ most. So a quarter of the validation set is such stairs.
void steep_staircase(Pen& pen, const Abilities& /*can*/, Random& random) {
  const int count = random.between(3, 7);
  const float riser = random.uniform(0.15, 0.25);
  const float tread = riser * random.uniform(1, 1.5);
  pen.stairs(count, tread, random.chance(0.7) ? riser : -riser);
}

/// A squad, and what the paper's rewards remember of it.
class PaperSquad {
 public:
  PaperSquad(const Task& task, const PaperWeights& weights, Random random)
      : task_(&task), weights_(weights), squad_(task, random) {
    for (int lane = 0; lane < Squad::width; ++lane) begin_episode(lane);
  }

  [[nodiscard]] const StateVector& state(int lane) const { return states_[lane]; }

  void step(std::span<const int> actions, std::vector<Transition>& transitions, Tally& tally) {
    for (int lane = 0; lane < Squad::width; ++lane) {
      squad_.aim(lane, squad_.observer(lane).goal_of_action(actions[lane]));
    }
    squad_.run([](const Lanes::Mask& /*was_running*/) {});
    const Pair<Lanes> span = contact_span();
    for (int lane = 0; lane < Squad::width; ++lane) {
      const Outcome outcome = squad_.outcome(lane);
      Transition transition = {states_[lane], states_[lane], actions[lane],
                               weights_.end * end_reward(outcome), outcome != Outcome::running};
      if (outcome != Outcome::diverged) {
        transition.reward += shaping(lane, span[rear][lane], span[front][lane]);
        squad_.observe(lane, transition.next_state);
      }
      transitions.push_back(transition);
      states_[lane] = transition.next_state;
      if (squad_.settle(lane, transition.reward, tally)) begin_episode(lane);
    }
  }

 private:
  void begin_episode(int lane) {
    squad_.observe(lane, states_[lane]);
    pitches_[lane].fill(squad_.arena().sample().pitch[lane]);
  }

  /// How far along the chassis the foremost and the rearmost contact are.
  [[nodiscard]] Pair<Lanes> contact_span() const {
    const Simulator<Lanes>& simulator = squad_.arena().simulator();
    Pair<Lanes> span = {-INFINITY, INFINITY};
    for (const Contact<Lanes>& contact : simulator.contacts()) {
      const Lanes along =
          dot(contact.arm - simulator.pose().centre, simulator.pose().outline.forward);
      span[front] = select(contact.push > 0.F, max(span[front], along), span[front]);
      span[rear] = select(contact.push > 0.F, min(span[rear], along), span[rear]);
    }
    return span;
  }

  /// Eq. 10 without its end reward, on the true state.
  float shaping(int lane, float rearmost, float foremost) {
    const Robot& robot = task_->robot;
    const Grid& grid = task_->layout.grid;
    const Sample<Lanes>& sample = squad_.arena().sample();
    std::array<float, 16> heights;
    squad_.arena().true_heights(lane, grid.x(0) - grid.dx / 2, grid.dx, heights);
    PitchHistory& pitches = pitches_[lane];
    std::shift_right(pitches.begin(), pitches.end(), 1);
    pitches[0] = sample.pitch[lane];

    const float candidate = candidate_angle(robot, pitches[0], grid, heights);
    return weights_.flipper *
               flipper_reward(sample.angles[front][lane], candidate, weights_.flipper_threshold) +
           weights_.pitch * pitch_reward(pitches, weights_.pitch_threshold) +
           weights_.contact *
               contact_reward(region_of(robot, rearmost), region_of(robot, foremost));
  }

  const Task* task_;
  PaperWeights weights_;
  Squad squad_;
  std::array<StateVector, Squad::width> states_;
  std::array<PitchHistory, Squad::width> pitches_;
};

/// Robots that one thread drives, ε-greedily.
class Explorer {
 public:
  Explorer(const Task& task, const PaperWeights& weights, const Network& network, Random random)
      : random_(random),
        inputs_(network.inputs(), robots_per_explorer),
        workspace_(network, robots_per_explorer) {
    for (int i = 0; i < robots_per_explorer / Squad::width; ++i)
      squads_.emplace_back(task, weights, random.fork(i));
  }

  void play(const Network& network, float exploration) {
    transitions.clear();
    tally = {};
    for (int decision = 0; decision < decisions_per_robot; ++decision) {
      std::array<const float*, robots_per_explorer> states;
      for (int robot = 0; robot < robots_per_explorer; ++robot) {
        states[robot] = squads_[robot / Squad::width].state(robot % Squad::width).data();
      }
      load_samples(states, inputs_);
      const Batch& outputs = network.forward(inputs_, workspace_);
      std::array<int, robots_per_explorer> actions;
      for (int robot = 0; robot < robots_per_explorer; ++robot) {
        int best = 0;
        for (int action = 1; action < paper_actions; ++action) {
          best = outputs.at(1 + action, robot) > outputs.at(1 + best, robot) ? action : best;
        }
        actions[robot] = random_.chance(exploration) ? random_.between(0, paper_actions - 1) : best;
      }
      for (std::size_t i = 0; i < squads_.size(); ++i) {
        squads_[i].step(std::span(actions).subspan(i * Squad::width), transitions, tally);
      }
    }
  }

  std::vector<Transition> transitions;
  Tally tally;

 private:
  Random random_;
  std::vector<PaperSquad> squads_;
  Batch inputs_;
  Network::Workspace workspace_;
};

D3qnSettings agent_settings(const TrainSettings& settings) {
  D3qnSettings agent = settings.d3qn.agent;
  agent.curiosity = settings.method == "icm-d3qn";
  return agent;
}

class D3qnMethod final : public Method {
 public:
  D3qnMethod(const Robot& robot, const TrainSettings& settings, Random random)
      : name_(settings.method),
        plan_(settings.d3qn),
        own_(settings.own_courses(robot)),
        task_(paper_task(robot, plan_, own_)),
        agent_(agent_settings(settings), random.fork(0)),
        replay_(plan_.replay_size),
        random_(random.fork(1)) {
    explorers_.reserve(explorer_count);
    for (int i = 0; i < explorer_count; ++i) {
      explorers_.emplace_back(task_, plan_.weights, agent_.network(), random.fork(2 + i));
    }
  }

  Round advance(double progress, int threads) override {
    const auto done = static_cast<float>(progress);
    const float exploration =
        std::lerp(1.F, plan_.final_exploration, min(done / plan_.exploration_share, 1.F));
    agent_.set_learning_rate(std::lerp(plan_.agent.learning_rate, plan_.final_learning_rate, done));

    Round round;
    round.decisions = decisions_per_round;
    if (static_cast<std::int64_t>(replay_.size()) >= std::min(plan_.warm_up, plan_.replay_size)) {
      unlearned_ += decisions_per_round;
      round.updates = unlearned_ / plan_.decisions_per_update;
      unlearned_ %= plan_.decisions_per_update;
    }
    const Network acting = agent_.network();
    parallel_for(1 + explorer_count, threads, [&](int job) {
      if (job == 0) return learn(round);
      explorers_[job - 1].play(acting, exploration);
    });
    for (const Explorer& explorer : explorers_) {
      for (const Transition& transition : explorer.transitions) replay_.add(transition);
      round.tally += explorer.tally;
    }
    return round;
  }

  [[nodiscard]] Policy policy() const override {
    return {name_, task_.robot, task_.layout, agent_.network()};
  }
  [[nodiscard]] std::vector<float> snapshot() const override { return agent_.snapshot(); }
  void restore(std::span<const float> snapshot) override { agent_.restore(snapshot); }
  [[nodiscard]] CourseSource courses() const override {
    static const std::array families = {paper_families()[0], paper_families()[1],
                                        paper_families()[2], Family{"steep", steep_staircase}};
    return {.name = "validation", .fixed = nullptr, .families = families, .own = own_};
  }
  [[nodiscard]] Conditions conditions() const override { return {}; }

 private:
  void learn(Round& round) {
    using Figure = std::pair<const char*, float D3qnLosses::*>;
    constexpr auto figures =
        std::to_array<Figure>({{"td_loss", &D3qnLosses::temporal_difference},
                               {"forward_loss", &D3qnLosses::forward},
                               {"inverse_loss", &D3qnLosses::inverse},
                               {"extrinsic_reward", &D3qnLosses::extrinsic_reward},
                               {"intrinsic_reward", &D3qnLosses::intrinsic_reward},
                               {"feature_variance", &D3qnLosses::feature_variance}});
    D3qnLosses means;
    for (int update = 0; update < round.updates; ++update) {
      const D3qnLosses losses = agent_.update(replay_, random_);
      for (const auto& [name, member] : figures) means.*member += losses.*member / round.updates;
    }
    for (const auto& [name, member] : figures) round.losses[name] = means.*member;
  }

  std::string name_;
  D3qnPlan plan_;
  std::shared_ptr<const OwnCourses> own_;
  Task task_;
  D3qn agent_;
  Replay replay_;
  Random random_;
  std::vector<Explorer> explorers_;
  int unlearned_ = 0;  ///< Decisions that have not had their update yet.
};

}  // namespace

std::unique_ptr<Method> make_d3qn_method(const Robot& robot, const TrainSettings& settings,
                                         Random random) {
  return std::make_unique<D3qnMethod>(robot, settings, random);
}

}  // namespace grouser
