#include <gtest/gtest.h>

#include "control/controllers.hpp"
#include "eval/trial.hpp"
#include "reflex/reflexes.hpp"

namespace grouser {
namespace {

/// The learned reflex alone, without the runtime's look-ahead.
class Blind final : public Reflex {
 public:
  explicit Blind(std::unique_ptr<Reflex> inner) : inner_(std::move(inner)) {}
  [[nodiscard]] std::unique_ptr<Reflex> fresh() const override {
    return std::make_unique<Blind>(inner_->fresh());
  }
  void reset() noexcept override { inner_->reset(); }
  [[nodiscard]] bool looks_ahead() const override { return false; }
  Guard guard(const Senses& senses) noexcept override { return inner_->guard(senses); }

 private:
  std::unique_ptr<Reflex> inner_;
};

TEST(DefaultReflex, CostsFlipperRobotsNothingOnThePapersCourses) {
  for (const char* name : {"nubot", "absolem", "marv"}) {
    const Robot robot = load_robot(name);
    const Blind reflex(make_reflex("default", robot));
    for (const char* controller : {"fixed", "geometric"}) {
      for (const CourseSource& course : find_courses("paper")) {
        TrialSettings settings;
        settings.episodes = 8;
        settings.threads = 1;
        const Trial without =
            run_trial(robot, *make_controller(controller, robot), course, settings);
        settings.reflex = &reflex;
        const Trial with = run_trial(robot, *make_controller(controller, robot), course, settings);
        int cost = 0;
        for (int i = 0; i < settings.episodes; ++i) {
          const Episode& before = without.episodes[i];
          const Episode& after = with.episodes[i];
          const bool worse = after.outcome != Outcome::reached ||
                             after.simulated_seconds > 1.01F * before.simulated_seconds;
          if (before.outcome == Outcome::reached && worse) ++cost;
        }
        EXPECT_EQ(cost, 0) << name << " " << controller << " " << course.name;
      }
    }
  }
}

}  // namespace
}  // namespace grouser
