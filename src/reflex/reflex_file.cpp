#include "reflex/reflex_file.hpp"

#include <utility>

#include "base/error.hpp"
#include "control/learned_file.hpp"

namespace grouser {
namespace {

constexpr LearnedFormat reflex_format = {"reflex", reflex_format_version};
constexpr float example_tolerance = 1e-3;
constexpr float max_magnitude = 1e9;

/// A few ticks of a robot that rears up, so that the filters count too.
template <class Visitor>
void play_example(Visitor visit) {
  for (const float share : {0.25F, 0.5F, 0.75F, 1.F}) {
    visit(Senses{.elapsed = 0.04,
                 .request = 0.125,
                 .last_speed = share / 8,
                 .attitude = {share / 2, 0, share},
                 .accel = Vector3{8 * share, 0.5, 9 - share},
                 .angles = {0.75, -0.25},
                 .current = share});
  }
}

std::vector<float> example_output(const RiskModel& model) {
  std::vector<float> output;
  RiskObserver observer(model.top_speed);
  play_example([&](const Senses& senses) {
    observer.update(senses);
    model.network.evaluate(observer.inputs(senses.request), {&output.emplace_back(), 1});
  });
  return output;
}

std::vector<float> example_output(const GovernorModel& model) {
  std::vector<float> output;
  Governor governor(model.robot);
  play_example([&](const Senses& senses) {
    governor.sense(senses);
    model.network.evaluate(governor.inputs(), {&output.emplace_back(), 1});
    governor.decide(senses.attitude.pitch - 0.625F);
    output.push_back(governor.verdict().speed);
  });
  return output;
}

/// The weighted state at the example's end, and then each class's size and weighted mean.
std::vector<float> example_output(const DistanceModel& model) {
  std::vector<FallState> last(1);
  FallStateFilter filter;
  play_example([&](const Senses& senses) { last[0] = filter.update(senses); });
  std::vector<float> output;
  for (const auto* states : {&std::as_const(last), &model.examples.falls, &model.examples.others}) {
    output.push_back(static_cast<float>(states->size()));
    for (int i = 0; i < Feature::count; ++i) {
      double total = 0;
      for (const FallState& state : *states) total += state[i];
      output.push_back(model.weights[i] * total / std::max<std::size_t>(states->size(), 1));
    }
  }
  return output;
}

Mlp network_from(const Json& file, int inputs) {
  Mlp network = mlp_from(file);
  if (network.inputs() != inputs || network.outputs() != 1)
    throw InputError("sizes must run from {} inputs to 1 output", inputs);
  return network;
}

Json with_network(Json body, const Mlp& network) {
  body["sizes"] = network.sizes();
  body["parameters"] = std::vector(network.parameters().begin(), network.parameters().end());
  return body;
}

std::unique_ptr<Reflex> governor_from(const Json& file, const Robot& robot) {
  GovernorModel model = {network_from(file, Governor::input_count), robot};
  check_example(example_output(model), file.at("example_output"), example_tolerance);
  return std::make_unique<GovernorReflex>(std::make_shared<GovernorModel>(std::move(model)));
}

std::unique_ptr<Reflex> risk_reflex_from(const Json& file, const Robot& robot) {
  RiskModel model = {network_from(file, RiskObserver::input_count), robot.tracks.max_speed, {}};
  std::vector<Entry> entries;
  for (const auto& [key, value] : file.at("caution").items())
    entries.push_back({key, to_text(value), "caution"});
  apply(entries, model.caution.fields(), "caution");
  check_example(example_output(model), file.at("example_output"), example_tolerance);
  return std::make_unique<RiskReflex>(std::make_shared<RiskModel>(std::move(model)));
}

FallState state_from(const Json& json, const char* name, float low) {
  if (json.size() != Feature::count)
    throw InputError("{} has {} values; expected {}", name, json.size(), int{Feature::count});
  FallState state;
  for (int i = 0; i < Feature::count; ++i)
    state[i] = number_from(json.at(i), name, low, max_magnitude);
  return state;
}

std::unique_ptr<Reflex> thesis_reflex_from(const Json& file) {
  const Json& response = file.at("response");
  if (response != "halt" && response != "reverse")
    throw InputError("response is {:.60}; expected halt or reverse", to_text(response));
  if (file.at("features") != Json(Feature::names))
    throw InputError("features are not those that this version knows");
  DistanceModel model = {state_from(file.at("weights"), "weights", 0), {}};
  for (const Json& state : file.at("falls"))
    model.examples.falls.push_back(state_from(state, "an example", -max_magnitude));
  for (const Json& state : file.at("others"))
    model.examples.others.push_back(state_from(state, "an example", -max_magnitude));
  check_example(example_output(model), file.at("example_output"), example_tolerance);
  return std::make_unique<ThesisReflex>(response == "halt" ? Response::halt : Response::reverse,
                                        model);
}

std::unique_ptr<Reflex> reflex_from(const Json& file, const Robot& robot) {
  if (file.at("method") == "risk") return risk_reflex_from(file, robot);
  if (file.at("method") == "governor") return governor_from(file, robot);
  if (file.at("method") == "distance") return thesis_reflex_from(file);
  throw InputError("method is {:.60}; expected risk, governor or distance",
                   to_text(file.at("method")));
}

}  // namespace

std::string reflex_to_json(const RiskModel& model, const Robot& robot) {
  const Json body = {{"example_output", example_output(model)},
                     {"caution", json_of(Caution(model.caution).fields())}};
  return reflex_format.write("risk", robot, with_network(body, model.network));
}

std::string reflex_to_json(const GovernorModel& model, const Robot& robot) {
  return reflex_format.write(
      "governor", robot, with_network({{"example_output", example_output(model)}}, model.network));
}

std::string reflex_to_json(const DistanceModel& model, Response response, const Robot& robot) {
  return reflex_format.write("distance", robot,
                             {{"example_output", example_output(model)},
                              {"response", response == Response::halt ? "halt" : "reverse"},
                              {"features", Feature::names},
                              {"weights", model.weights},
                              {"falls", model.examples.falls},
                              {"others", model.examples.others}});
}

std::unique_ptr<Reflex> parse_reflex(std::string_view json, const std::string& source,
                                     const Robot& robot) {
  std::unique_ptr<Reflex> reflex;
  reflex_format.read(json, source, robot,
                     [&](const Json& file) { reflex = reflex_from(file, robot); });
  return reflex;
}

}  // namespace grouser
