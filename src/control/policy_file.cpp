#include "control/policy_file.hpp"

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "control/learned_file.hpp"

namespace grouser {
namespace {

constexpr LearnedFormat policy_format = {"policy", 1};
constexpr float example_tolerance = 2e-4;

Json to_json(const Mlp& mlp) {
  return {{"sizes", mlp.sizes()},
          {"activation", "leaky_relu"},
          {"activates_last", mlp.activates_last()},
          {"parameters", std::vector(mlp.parameters().begin(), mlp.parameters().end())}};
}

Mlp part_from(const Json& json) {
  const Json& name = json.at("activation");
  if (name != "leaky_relu") throw InputError("unknown activation {}", to_text(name));
  return mlp_from(json, json.at("activates_last").get<bool>());
}

Json to_json(const Layout& layout) {
  return {{"kind", layout.kind == Layout::Kind::paper ? "paper" : "smooth"},
          {"cells", layout.grid.count},
          {"cell_width_m", layout.grid.dx},
          {"height_scale_m", layout.height_scale},
          {"angle_limit_rad", layout.angle_limit},
          {"inputs", layout.input_names()}};
}

Layout layout_from(const Json& file, const Robot& robot) {
  const Json& json = file.at("observation");
  Layout layout = json.at("kind") == "paper" ? Layout::paper(robot) : Layout::smooth(robot, 0);
  const Json known = to_json(layout);
  for (const char* key : {"kind", "cells", "inputs"}) {
    if (json.at(key) != known.at(key))
      throw InputError("observation.{} is not one that this version knows", key);
  }
  layout.period = number_from(file.at("decision_period_s"), "decision_period_s", 0.02, 10);
  layout.grid.dx = number_from(json.at("cell_width_m"), "cell_width_m", 1e-3, 1);
  layout.height_scale = number_from(json.at("height_scale_m"), "height_scale_m", 1e-3, 10);
  layout.angle_limit = number_from(json.at("angle_limit_rad"), "angle_limit_rad", 0.1, pi);
  return layout;
}

/// Nose-up at the foot of a flight of stairs, with one cell unknown.
Json example_input(const Grid& grid) {
  Json heights = Json::array();
  for (int cell = 0; cell < grid.count; ++cell) {
    heights.push_back(max(std::floor(grid.x(cell) * 4), -1.F) / 8 - 0.0625F);
  }
  heights[grid.count - 3] = nullptr;
  return {{"speed", 0.125},
          {"pitch", 0.25},
          {"angles", {0.5, -0.25}},
          {"terrain", {{"x0", grid.x(0)}, {"dx", grid.dx}, {"z", heights}}}};
}

/// Two decisions on one input, so that the period and the memory between decisions count too.
std::vector<float> example_output(const Policy& policy, const Json& input) {
  const Json& terrain = input.at("terrain");
  std::vector<float> heights;
  for (const Json& height : terrain.at("z"))
    heights.push_back(height.is_null() ? NAN : height.get<float>());
  const auto angles = input.at("angles").get<Pair<float>>();
  Situation situation = {.speed = input.at("speed"),
                         .angles = angles,
                         .setpoints = angles,
                         .terrain = {terrain.at("x0"), terrain.at("dx"), heights}};
  Observer observer(policy.robot, policy.layout);
  std::vector<float> inputs(policy.layout.inputs());
  std::vector<float> outputs(policy.layout.outputs());
  for (const float share : {0.875F, 1.F}) {
    situation.pitch = share * input.at("pitch").get<float>();
    observer.observe(situation, inputs);
  }
  policy.network.evaluate(inputs, outputs);
  outputs.push_back(policy.layout.period);
  outputs.push_back(policy.layout.angle_limit);
  return outputs;
}

Policy policy_from(const Json& file, const Robot& robot) {
  const Json& network = file.at("network");
  std::optional<Mlp> branch;
  if (network.contains("branch")) branch = part_from(network.at("branch"));
  Policy policy = {file.at("method"), robot, layout_from(file, robot),
                   Network(branch, part_from(network.at("head")))};
  if (policy.network.inputs() != policy.layout.inputs() ||
      policy.network.outputs() != policy.layout.outputs()) {
    throw InputError(
        "the network has {} inputs and {} outputs; its observation calls for {} and {}",
        policy.network.inputs(), policy.network.outputs(), policy.layout.inputs(),
        policy.layout.outputs());
  }
  const Json& example = file.at("example");
  check_example(example_output(policy, example.at("input")), example.at("output"),
                example_tolerance);
  return policy;
}

}  // namespace

std::string policy_to_json(const Policy& policy) {
  const Json input = example_input(policy.layout.grid);
  Json network = Json::object();
  if (policy.network.branch()) network["branch"] = to_json(*policy.network.branch());
  network["head"] = to_json(policy.network.head());
  const Json body = {{"decision_period_s", policy.layout.period},
                     {"observation", to_json(policy.layout)},
                     {"example", {{"input", input}, {"output", example_output(policy, input)}}},
                     {"network", network}};
  return policy_format.write(policy.method, policy.robot, body);
}

Policy parse_policy(std::string_view json, const std::string& source, const Robot& robot) {
  std::optional<Policy> policy;
  policy_format.read(json, source, robot,
                     [&](const Json& file) { policy = policy_from(file, robot); });
  return std::move(*policy);
}

Policy load_policy(const std::string& default_or_path, const Robot& robot) {
  if (default_or_path != "default") {
    return parse_policy(read_file(default_or_path, 32 * mebibyte), default_or_path, robot);
  }
  for (const EmbeddedFile& file : built_in_policies()) {
    if (file.name == robot.name) return parse_policy(file.text, "the default policy", robot);
  }
  throw InputError("no policy is shipped for the robot {}; make one with `grouser train --robot`",
                   robot.name);
}

}  // namespace grouser
