// Policies and environments.
#include <mutex>

#include "base/error.hpp"
#include "binding.hpp"
#include "control/policy_file.hpp"
#include "gym/environments.hpp"
#include "gym/outside_policy.hpp"
#include "io/described_policy.hpp"
#include "nn/rows.hpp"

namespace grouser {
namespace {

using namespace py::literals;

/// The network's outputs, for one observation or an array of them.
Array<float> act(const Policy& policy, const Array<float>& observations) {
  const std::size_t inputs = policy.layout.inputs();
  const std::size_t outputs = policy.layout.outputs();
  std::vector<std::size_t> shape(observations.shape(), observations.shape() + observations.ndim());
  if (shape.empty() || shape.back() != inputs)
    throw InputError("an observation of this policy has {} values", inputs);
  shape.back() = outputs;
  Array<float> actions(shape);
  const std::span<const float> from = span_of(observations);
  const std::span<float> to(actions.mutable_data(), actions.size());
  {
    const py::gil_scoped_release release;
    evaluate_rows(policy.network, from, to);
  }
  return actions;
}

/// An observer that keeps its policy alive.
struct PolicyObserver {
  explicit PolicyObserver(std::shared_ptr<const Policy> kept)
      : policy(std::move(kept)), observer(policy->robot, policy->layout) {}

  Array<float> observe(float speed, float pitch, Pair<float> angles, Pair<float> setpoints,
                       const Array<float>& heights, float advance) {
    const Grid& grid = policy->layout.grid;
    if (heights.size() != grid.count) throw InputError("the policy reads {} heights", grid.count);
    Array<float> inputs(policy->layout.inputs());
    observer.observe(
        {speed, advance, pitch, angles, setpoints, {grid.x(0), grid.dx, span_of(heights)}},
        {inputs.mutable_data(), static_cast<std::size_t>(inputs.size())});
    has_observed = true;
    return inputs;
  }

  Pair<float> goals(const Array<float>& outputs) {
    if (!has_observed) throw InputError("goals follow an observation");
    if (outputs.size() != policy->layout.outputs())
      throw InputError("the policy has {} outputs", policy->layout.outputs());
    return observer.goal_of_outputs(span_of(outputs));
  }

  std::shared_ptr<const Policy> policy;
  Observer observer;
  bool has_observed = false;
};

void bind_policy(py::module_& module) {
  py::class_<PolicyObserver>(module, "Observer")
      .def("observe", &PolicyObserver::observe, py::kw_only(), "speed"_a, "pitch"_a, "angles"_a,
           "setpoints"_a, "heights"_a, "advance"_a = 0)
      .def("goals", &PolicyObserver::goals, "outputs"_a);

  py::class_<Policy, std::shared_ptr<Policy>>(module, "Policy")
      .def_readonly("method", &Policy::method)
      .def_property_readonly("robot", [](const Policy& policy) { return policy.robot.name; })
      .def_property_readonly("period", [](const Policy& policy) { return policy.layout.period; })
      .def_property_readonly("input_names",
                             [](const Policy& policy) { return policy.layout.input_names(); })
      .def_property_readonly("cells",
                             [](const Policy& policy) {
                               const Grid& grid = policy.layout.grid;
                               std::vector<float> middles(grid.count);
                               for (int i = 0; i < grid.count; ++i) middles[i] = grid.x(i);
                               return middles;
                             })
      .def("__call__", act, "observations"_a)
      .def("observer", [](const std::shared_ptr<Policy>& policy) { return PolicyObserver(policy); })
      .def("to_json", policy_to_json);

  module.def(
      "load_policy",
      [](const py::object& path, const py::object& robot) {
        return load_described_policy(name_of(path), robot.is_none() ? "" : name_of(robot));
      },
      "path"_a = "default", "robot"_a = py::none());
}

/// Environments that threads may share, since they run without the GIL.
class SharedEnvironments {
 public:
  SharedEnvironments(const py::dict& options, int count, const std::string& autoreset)
      : environments_(settings_of(options), count, autoreset_of(autoreset)) {}

  void reset(const Array<bool>& chosen, const std::vector<std::optional<std::uint64_t>>& seeds) {
    const std::span<const bool> mask = span_of(chosen);
    const py::gil_scoped_release release;
    const std::lock_guard lock(mutex_);
    environments_.reset(mask, seeds);
  }

  int step(const Array<float>& actions) {
    const std::span<const float> values = span_of(actions);
    const py::gil_scoped_release release;
    const std::lock_guard lock(mutex_);
    return environments_.step(values);
  }

  [[nodiscard]] Policy policy(const std::vector<std::pair<Array<float>, Array<float>>>& arrays,
                              const std::string& method) const {
    std::vector<OutsideLayer> layers;
    for (const auto& [weights, biases] : arrays) {
      if (weights.ndim() != 2 || weights.shape(0) != biases.size())
        throw InputError("layer {} needs a row of weights for each bias", layers.size());
      layers.push_back({span_of(weights), span_of(biases)});
    }
    return outside_policy(method, environments_.robot(), environments_.layout(), layers);
  }

  const Environments* operator->() const { return &environments_; }

 private:
  static EnvironmentSettings settings_of(const py::dict& options) {
    EnvironmentSettings settings;
    apply(entries_of(options, settings.fields()), settings.fields(), "");
    return settings;
  }

  /// From the values of Gymnasium's AutoresetMode.
  static Autoreset autoreset_of(const std::string& name) {
    if (name == "NextStep") return Autoreset::next_step;
    return name == "SameStep" ? Autoreset::same_step : Autoreset::disabled;
  }

  Environments environments_;
  std::mutex mutex_;
};

/// A property that is one of the results, in place: a row, or a value, for each environment.
template <class Shown, class Stored>
auto view_of(std::vector<Stored> StepResults::* member) {
  return [member](const py::object& self) {
    const auto& environments = self.cast<const SharedEnvironments&>();
    const std::vector<Stored>& values = environments->results().*member;
    std::vector<py::ssize_t> shape = {environments->count()};
    if (std::ssize(values) > shape[0]) shape.push_back(std::ssize(values) / shape[0]);
    return py::array(py::dtype::of<Shown>(), shape, values.data(), self);
  };
}

void bind_environments(py::module_& module) {
  py::class_<SharedEnvironments>(module, "Environments")
      .def(py::init<const py::dict&, int, const std::string&>(), "options"_a, "count"_a,
           "autoreset"_a)
      .def("reset", &SharedEnvironments::reset, "chosen"_a, "seeds"_a)
      .def("step", &SharedEnvironments::step, "actions"_a)
      .def("policy", &SharedEnvironments::policy, "layers"_a, "method"_a)
      .def_property_readonly(
          "input_names", [](const SharedEnvironments& own) { return own->layout().input_names(); })
      .def_property_readonly("observations", view_of<float>(&StepResults::observations))
      .def_property_readonly("rewards", view_of<double>(&StepResults::rewards))
      .def_property_readonly("terminated", view_of<bool>(&StepResults::terminated))
      .def_property_readonly("truncated", view_of<bool>(&StepResults::truncated))
      .def_property_readonly("final_observations", view_of<float>(&StepResults::final_observations))
      .def_property_readonly("outcomes", view_of<std::uint8_t>(&StepResults::outcomes))
      .def_property_readonly("metrics", view_of<float>(&StepResults::metrics));

  py::list metrics;
  for (const MetricName& metric : metric_names) metrics.append(metric.key);
  module.attr("METRICS") = metrics;
  // In the order of Outcome.
  module.attr("OUTCOMES") =
      py::make_tuple("", "reached", "tipped", "stuck", "timed_out", "diverged");
  module.attr("OBSERVATION_BOUND") = Environments::observation_bound;
}

}  // namespace

void bind_learning(py::module_& module) {
  bind_policy(module);
  bind_environments(module);
}

}  // namespace grouser
