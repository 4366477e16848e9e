#include <future>

#include "base/error.hpp"
#include "binding.hpp"
#include "gym/environment_settings.hpp"
#include "learn/training.hpp"
#include "view/report.hpp"

namespace grouser {
namespace {

using namespace py::literals;

std::string keyword_of(const Field& field) {
  std::string keyword = field.key;
  std::ranges::replace(keyword, '.', '_');
  return keyword == "from" ? "from_" : keyword;  // Python reserves the word.
}

std::string text_of(const py::handle& value, const Field& field) {
  if (std::holds_alternative<std::string*>(field.target)) return name_of(value);
  const std::string text = py::str(value);
  return text == "True" ? "true" : (text == "False" ? "false" : text);
}

/// Each field's keyword, default and help.
template <class Settings>
py::list describe() {
  Settings settings;
  py::list rows;
  for (const Field& field : settings.fields())
    rows.append(py::make_tuple(keyword_of(field), field.text(), field.help, field.choices));
  return rows;
}

/// Python handles a signal only on its main thread, and only when asked. So `work` runs on another,
/// and is told to `stop` once a handler has raised, which is then raised from here.
void run_interruptibly(std::atomic<bool>& stop, const std::function<void()>& work) {
  constexpr std::chrono::milliseconds patience(20);
  std::future<void> done = std::async(std::launch::async, work);
  std::exception_ptr interruption;
  for (bool ready = false; !ready;) {
    {
      const py::gil_scoped_release release;
      ready = done.wait_for(patience) == std::future_status::ready;
    }
    if (PyErr_CheckSignals() == 0) continue;
    interruption = std::make_exception_ptr(py::error_already_set());
    stop = true;
  }
  if (interruption) std::rethrow_exception(interruption);
  done.get();
}

std::string train_as_json(const py::list& courses, const py::dict& options,
                          const py::object& progress) {
  const std::vector<std::string> own_courses = names_of(courses);
  const std::vector<Entry> entries = entries_of(options, TrainingRequest().fields());
  std::atomic<bool> stop = false;
  std::exception_ptr failure;
  const auto report = [&](const Progress& now) {
    if (!now.validated || progress.is_none() || failure) return !stop;
    const py::gil_scoped_acquire acquire;
    try {
      if (std::string(py::str(progress(Progress(now)))) == "False") stop = true;  // NumPy's too.
    } catch (const py::error_already_set&) {
      failure = std::current_exception();
      stop = true;
    }
    return !stop;
  };
  std::string result;
  run_interruptibly(stop, [&] {
    Training training(entries, own_courses);
    result = training.result_json(training.run(report));
  });
  if (failure) std::rethrow_exception(failure);
  return result;
}

struct EvaluationOptions {
  EvaluationSettings settings;
  ReportFiles files;

  std::vector<Field> fields() {
    std::vector<Field> all = settings.fields();
    all.append_range(files.fields());
    return all;
  }
};

std::string evaluate_as_json(const py::list& controllers, const py::list& courses,
                             const py::dict& options, bool each_episode) {
  if (controllers.empty()) throw InputError("name at least one controller");
  EvaluationOptions request;
  request.settings.controllers = names_of(controllers);
  request.settings.courses = names_of(courses);
  apply(entries_of(options, request.fields()), request.fields(), "");
  std::atomic<bool> stop = false;
  request.settings.trial.stop = &stop;
  std::string result;
  run_interruptibly(stop, [&] {
    const Evaluation evaluation(request.settings);
    request.files.check_paths(evaluation);
    const std::vector<ResultRow> rows = evaluation.run();
    request.files.write_files(evaluation, rows);
    result = results_json(rows, each_episode);
  });
  return result;
}

void bind_commands(py::module_& module) {
  py::class_<Progress>(module, "Progress")
      .def_readonly("decisions", &Progress::decisions)
      .def_readonly("total", &Progress::total)
      .def_readonly("updates", &Progress::updates)
      .def_readonly("seconds", &Progress::seconds)
      .def_readonly("speed", &Progress::speed)
      .def_readonly("reached_share", &Progress::reached_share);
  module.def("train", train_as_json, "courses"_a, "options"_a, "progress"_a);
  module.def("evaluate", evaluate_as_json, "controllers"_a, "courses"_a, "options"_a,
             "each_episode"_a);
  module.def("train_options", describe<TrainingRequest>);
  module.def("evaluate_options", describe<EvaluationOptions>);
  module.def("environment_options", describe<EnvironmentSettings>);
}

}  // namespace

std::string name_of(const py::handle& path) {
  return py::module_::import("os").attr("fsencode")(path).cast<std::string>();
}

std::vector<std::string> names_of(const py::list& paths) {
  std::vector<std::string> names;
  for (const py::handle path : paths) names.push_back(name_of(path));
  return names;
}

std::vector<Entry> entries_of(const py::dict& options, std::span<const Field> fields) {
  std::vector<std::string> keywords;
  std::ranges::transform(fields, std::back_inserter(keywords), keyword_of);
  std::vector<Entry> entries;
  for (const auto& [name, value] : options) {
    const auto keyword = name.cast<std::string>();
    const auto found = std::ranges::find(keywords, keyword);
    if (found == keywords.end())
      throw InputError("unknown option {}{}", keyword, suggestion(keyword, keywords));
    const Field& field = fields[found - keywords.begin()];
    if (!value.is_none()) entries.push_back({field.key, text_of(value, field), ""});
  }
  return entries;
}

}  // namespace grouser

PYBIND11_MODULE(_native, module) {
  using namespace grouser;
  static const py::handle input_error =
      py::exception<InputError>(module, "InputError", PyExc_ValueError).release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      py::set_error(input_error, readable(error.what()));
    }
  });
  module.attr("__version__") = GROUSER_VERSION;
  module.attr("LANES") = Lanes::width;
  bind_commands(module);
  bind_learning(module);
  bind_driving(module);
  bind_bags(module);
}
