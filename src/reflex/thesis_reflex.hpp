// Moss's reflexes: a classifier of falls, and a response that takes over the throttle.
#pragma once

#include "reflex/distance_classifier.hpp"

namespace grouser {

enum class Response { halt, reverse };

/// Times a response. It is active for twice as long as the robot is classified as falling, within
/// limits. It answers only a forward request, and gives way at once to a backward one.
class Responder {
 public:
  static constexpr float shortest = 0.2;  // s
  static constexpr float longest = 0.5;   // s
  /// After a reverse, from the mirrored request back to zero, s.
  static constexpr float ramp_time = 0.2;
  /// The operator's turn before the next response, s.
  static constexpr float pause = 0.1;

  explicit Responder(Response response) : response_(response) {}

  Guard respond(bool falling, float request, float elapsed) noexcept;

 private:
  enum class Phase { watching, active, ramping, pausing };

  void enter(Phase phase) noexcept;

  Response response_;
  Phase phase_ = Phase::watching;
  float age_ = 0;  ///< Of the phase.
  float falling_for_ = 0;
  float speed_ = 0;
};

/// What the thesis's training leaves.
struct DistanceModel {
  FallState weights = {};
  Examples examples;
};

class ThesisReflex final : public Reflex {
 public:
  /// With no examples in `model`, this is the velocity classifier.
  explicit ThesisReflex(Response response, const DistanceModel& model = {})
      : ThesisReflex(response, model.weights,
                     std::make_shared<DistanceClassifier>(model.examples)) {}
  ThesisReflex(Response response, const FallState& weights,
               std::shared_ptr<const DistanceClassifier> classifier)
      : response_(response),
        weights_(weights),
        classifier_(std::move(classifier)),
        responder_(response) {}

  [[nodiscard]] std::unique_ptr<Reflex> fresh() const override {
    return std::make_unique<ThesisReflex>(response_, weights_, classifier_);
  }
  void reset() noexcept override {
    filter_ = {};
    responder_ = Responder(response_);
  }
  [[nodiscard]] bool looks_ahead() const override { return false; }
  Guard guard(const Senses& senses) noexcept override {
    const bool falling = classifier_->falling(filter_.update(senses), weights_);
    return responder_.respond(falling, senses.request, senses.elapsed);
  }

 private:
  Response response_;
  FallState weights_;
  std::shared_ptr<const DistanceClassifier> classifier_;
  FallStateFilter filter_;
  Responder responder_;
};

}  // namespace grouser
