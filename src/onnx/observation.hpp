// `Observer`, less its memory, as a graph.
#pragma once

#include "control/observer.hpp"
#include "onnx/model.hpp"

namespace grouser {

class ObserverGraph {
 public:
  /// Adds the inputs that the layout needs to `model`.
  ObserverGraph(const Robot& robot, const Layout& layout, Model& model);

  /// What the network reads.
  [[nodiscard]] const Tensor& observation() const { return observation_; }
  /// Adds what the network's `outputs` stand for to `model`.
  void add_goals(const Tensor& outputs, Model& model) const;

 private:
  [[nodiscard]] Tensor turned(const Tensor& tensor, int count = 2) const;
  [[nodiscard]] Tensor observe_paper() const;
  [[nodiscard]] Tensor observe_smooth(Model& model) const;

  const Robot& robot_;
  const Layout& layout_;
  // As in `View`: along the direction of travel.
  Tensor reversed_;
  Tensor speed_;
  Tensor pitch_;
  Tensor angles_;
  Tensor heights_;
  Tensor known_;
  Tensor setpoints_;  ///< By the robot's own ends.
  Tensor observation_;
};

}  // namespace grouser
