#include "onnx/policy_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "onnx/observation.hpp"

namespace grouser {
namespace {

constexpr int format_version = 1;

constexpr const char* description =
    "A Grouser flipper policy: one decision for each row, to be made every decision_period_s while "
    "the robot drives. The graph mirrors the robot in reverse, fills in unknown ground, scales "
    "its inputs, runs the network and turns its outputs into angles. It has no memory and no "
    "failsafes. Grouser's runtime also resamples the terrain, smooths it where it is noisy, "
    "measures its noise and the slip, ramps the setpoints within each flipper's range and rate, "
    "rests the flippers on a long level floor, stops when a sensor or the operator fails, and "
    "runs the reflex that keeps the robot from falling.";

Tensor run(const Mlp& mlp, Tensor values) {
  for (int index = 0; index < mlp.layer_count(); ++index) {
    const Dense layer = mlp.layer(index);
    const Tensor weights = constant({layer.outputs, layer.inputs}, {layer.weights, layer.biases()});
    const Tensor biases =
        constant({layer.outputs}, {layer.biases(), layer.biases() + layer.outputs});
    values =
        activate(layer.activation, operation("Gemm", {values, weights, biases}, {{"transB", 1}}));
  }
  return values;
}

Tensor run(const Network& network, const Tensor& inputs) {
  if (!network.branch()) return run(network.head(), inputs);
  const int split = network.branch()->inputs();
  return run(network.head(), side_by_side({run(*network.branch(), columns(inputs, 0, split)),
                                           columns(inputs, split, network.inputs() - split)}));
}

}  // namespace

std::string policy_to_onnx(const Policy& policy) {
  const Layout& layout = policy.layout;
  Model model;
  model.name = "flipper_policy";
  model.description = description;
  const ObserverGraph observer(policy.robot, layout, model);
  const Tensor outputs = run(policy.network, observer.observation());
  observer.add_goals(outputs, model);
  model.outputs.push_back({"network_outputs", layout.outputs(),
                           layout.kind == Layout::Kind::paper
                               ? "A value, and the advantage of each of nine actions."
                               : "The leading and the trailing rate, before the dead band.",
                           outputs});
  model.outputs.push_back(
      {"observation", layout.inputs(),
       fmt::format("What the network read: {}.", fmt::join(layout.input_names(), ", ")),
       observer.observation()});

  model.metadata = {{"format", "grouser-onnx"},
                    {"version", fmt::to_string(format_version)},
                    {"method", policy.method},
                    {"robot", policy.robot.name},
                    {"decision_period_s", fmt::to_string(layout.period)},
                    {"first_cell_m", fmt::to_string(layout.grid.x(0))},
                    {"cell_width_m", fmt::to_string(layout.grid.dx)}};
  // Runtimes show metadata, but not the descriptions of ports.
  for (const Model::Port& port : model.inputs) model.metadata["input." + port.name] = port.meaning;
  for (const Model::Port& port : model.outputs)
    model.metadata["output." + port.name] = port.meaning;
  return model.serialise();
}

}  // namespace grouser
