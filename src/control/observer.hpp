// What a network is shown, and what its outputs mean. Training, evaluation and the robot all go
// through this one class.
#pragma once

#include <string>
#include <vector>

#include "control/terrain_view.hpp"

namespace grouser {

/// The shape and scaling of a policy's inputs and outputs.
struct Layout {
  enum class Kind {
    paper,   ///< Pan et al.: 15 heights and 3 angles in; a value and nine advantages out.
    smooth,  ///< See `input_names`; the rate of each flipper out.
  };
  static constexpr int max_inputs = 64;
  static constexpr int max_outputs = 10;

  Kind kind;
  float period;  ///< Seconds between decisions.
  Grid grid;
  float height_scale;  ///< m; heights are divided by it.
  float angle_limit;   ///< The policy keeps the flippers within this, either way.

  static Layout paper(const Robot& robot);
  static Layout smooth(const Robot& robot, float period);

  [[nodiscard]] std::vector<std::string> input_names() const;
  [[nodiscard]] int inputs() const;
  [[nodiscard]] int outputs() const;
};

/// Eq. 3: each of the paper's actions turns each flipper by -1, 0 or 1 times this.
inline constexpr float paper_increment = 15 * degree;
inline constexpr int paper_actions = 9;

/// One robot's memory between decisions. Real-time safe. `robot` and `layout` must outlive it.
class Observer {
 public:
  Observer(const Robot& robot, const Layout& layout) : robot_(&robot), layout_(&layout) {}

  /// Writes `layout.inputs()` values.
  void observe(const Situation& situation, std::span<float> inputs) noexcept;

  /// The goal angles that a network's outputs stand for. Follows `observe`.
  Pair<float> goal_of_outputs(std::span<const float> outputs) noexcept;
  Pair<float> goal_of_action(int paper_action) noexcept;

  [[nodiscard]] const View& view() const { return view_; }

 private:
  void observe_paper(float* inputs) const noexcept;
  void observe_smooth(float pitch_change, float* inputs) const noexcept;
  [[nodiscard]] Pair<float> goal_after(const Pair<float>& turns) const noexcept;

  const Robot* robot_;
  const Layout* layout_;
  View view_;
  TerrainFilter filter_;
  bool has_past_ = false;
  float last_pitch_ = 0;
  /// The last decision's rates, as shares of the top rate, by the robot's own ends.
  Pair<float> efforts_ = {0, 0};
};

}  // namespace grouser
