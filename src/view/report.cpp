#include "view/report.hpp"

#include <fstream>
#include <ranges>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/table.hpp"
#include "view/drawing.hpp"
#include "view/highlights.hpp"
#include "view/page.hpp"
#include "view/scene.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

/// Of all traces together. The first keeps a page to a few megabytes, and the second keeps a slow
/// engine to about a minute.
constexpr double planar_seconds = 3000;
constexpr double other_seconds = 600;
constexpr int max_replay_vertices = 10'000;
constexpr int max_sketch_vertices = 400;
constexpr std::size_t max_failure_marks = 100;

/// The columns of the curve.csv beside a policy file, or why it cannot be read. Null if there is
/// none.
Json curve_json(const std::string& controller) {
  const fs::path path = fs::path(controller).replace_filename("curve.csv");
  std::error_code ignored;
  if (!fs::is_regular_file(controller, ignored) || !fs::is_regular_file(path, ignored)) return {};
  constexpr std::array columns = {"decisions",
                                  "episode_reward",
                                  "reached_share",
                                  "validation_reached_share",
                                  "validation_pitch_travel",
                                  "validation_peak_pitch_rate"};
  std::vector<std::vector<std::string>> wanted(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) wanted[i] = {plain_name(columns[i])};
  Json curve = {{"file", path.string()}};
  try {
    const Table table = parse_table(read_file(path, mebibyte), path, wanted, columns.size() - 1);
    for (std::size_t i = 0; i < columns.size(); ++i)
      curve["columns"][columns[i]] = table.columns[i];
  } catch (const InputError& error) {
    curve["problem"] = error.what();  // It is no reason to lose the evaluation.
  }
  return curve;
}

Json controllers_json(std::span<const std::string> names) {
  Json controllers = Json::array();
  for (int i = 0; i < std::ssize(names); ++i) {
    controllers.push_back({{"name", names[i]},
                           {"colour", colour_of(names, i)},
                           {"fixed", is_fixed(names[i])},
                           {"curve", curve_json(names[i])}});
  }
  return controllers;
}

/// Whether the course has a step, gap or slope past what the passable rule allows the robot.
bool is_beyond(const Course& course, const Robot& robot, Friction friction) {
  if (course.faces() > max_replay_vertices) return false;
  const Lines lines = Lines::of(course, robot);
  return !is_passable(ground_between(course, lines.start, lines.finish, course.faces()),
                      abilities_of(robot, friction));
}

Json course_json(const CourseSource& source, const Robot& robot, Friction friction) {
  Json course = {{"name", source.name},
                 {"hazard", is_hazard(source)},
                 {"beyond", source.fixed && is_beyond(*source.fixed, robot, friction)},
                 {"has_cross_slope", source.cross_slope && source.cross_slope->is_significant()},
                 {"ground", nullptr}};
  if (source.fixed) {
    const Lines lines = Lines::of(*source.fixed, robot);
    course["ground"] =
        points_json(ground_between(*source.fixed, lines.start, lines.finish, max_sketch_vertices));
  }
  return course;
}

/// The rows of `eval --json`, each also with its hardest jolt and where its first failures ended.
Json rows_json(std::span<const ResultRow> rows) {
  Json results = Json::parse(results_json(rows, false))["results"];
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<int> places;
    float hardest = 0;
    for (const Episode& episode : rows[row].trial.episodes) {
      if (episode.outcome == Outcome::reached) {
        hardest = max(hardest, episode.metrics.peak_pitch_rate);
      } else if (places.size() < max_failure_marks) {
        places.push_back(millimetres(episode.ending.x));
      }
    }
    results[row].update({{"hardest_jolt", hardest}, {"failed_at", places}});
  }
  return results;
}

/// Element [i][j] has controller i's means over the episodes that both i and j finished.
Json compute_paired_means(std::span<const ResultRow> rows, std::size_t controller_count) {
  Json matrix;
  for (std::size_t own = 0; own < controller_count; ++own) {
    for (std::size_t other = 0; other < controller_count; ++other) {
      std::int64_t episode_count = 0;
      double peak_pitch_rate = 0;
      double pitch_travel = 0;
      for (std::size_t first = 0; first < rows.size(); first += controller_count) {
        for (const auto& [episode, counterpart] : std::views::zip(
                 rows[first + own].trial.episodes, rows[first + other].trial.episodes)) {
          if (episode.outcome != Outcome::reached || counterpart.outcome != Outcome::reached)
            continue;
          ++episode_count;
          peak_pitch_rate += episode.metrics.peak_pitch_rate;
          pitch_travel += episode.metrics.pitch_travel;
        }
      }
      const auto divisor = static_cast<double>(std::max<std::int64_t>(episode_count, 1));
      matrix[own][other] = {{"episode_count", episode_count},
                            {"peak_pitch_rate", peak_pitch_rate / divisor},
                            {"pitch_travel", pitch_travel / divisor}};
    }
  }
  return matrix;
}

Json replay_json(const Evaluation& evaluation, const Highlight& highlight) {
  const Robot& robot = evaluation.robot();
  Json tracks = Json::array();
  std::shared_ptr<const Course> course;
  float from = INFINITY;
  float to = -INFINITY;
  for (int i = 0; i < std::ssize(evaluation.settings().controllers); ++i) {
    const Trace trace = evaluation.trace(highlight.course, i, highlight.episode);
    tracks.push_back(track_json(robot, trace));
    tracks.back()["badness"] =
        badness(trace.episode, is_hazard(evaluation.course(highlight.course)));
    course = trace.course;
    for (const Moment& moment : trace.moments) {
      from = std::fmin(from, moment.centre.x);
      to = std::fmax(to, moment.centre.x);
    }
  }
  const float in_view = 8 * robot.reach();
  from = max(from, course->first().x - Course::apron / 2) - in_view;
  to = min(to, course->last().x + Course::apron / 2) + in_view;
  Json replay = {{"course", highlight.course},
                 {"episode", highlight.episode},
                 {"typical", highlight.typical},
                 {"worst_for", highlight.worst_for},
                 {"ground", points_json(ground_between(*course, from, to, max_replay_vertices))}};
  replay["tracks"] = std::move(tracks);
  return replay;
}

void check_replaceable(const fs::path& path, std::span<const std::string> inputs) {
  check_free(path, true, inputs);
  if (!is_present(path) || fs::is_empty(path)) return;
  std::string start(256, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (start.contains("<!-- grouser-view ")) return;
  throw InputError("{} exists and is not from an earlier evaluation; name another file",
                   path.string());
}

}  // namespace

std::string report_html(const Evaluation& evaluation, std::span<const ResultRow> rows) {
  EvaluationSettings settings = evaluation.settings();
  Json report = {{"version", 1},
                 {"robot", robot_json(evaluation.robot())},
                 {"subject", subject_of(settings.controllers)},
                 {"controllers", controllers_json(settings.controllers)},
                 {"results", rows_json(rows)},
                 {"paired_means", compute_paired_means(rows, settings.controllers.size())}};
  for (const Field& field : settings.fields()) {
    const std::string* const* word = std::get_if<std::string*>(&field.target);
    if (field.key != "threads")
      report["settings"][field.key] = word != nullptr ? **word : field.text();
  }
  for (const MetricName& metric : metric_names) report["metrics"].push_back(metric.key);
  for (int i = 0; i < std::ssize(rows) / std::ssize(settings.controllers); ++i)
    report["courses"].push_back(
        course_json(evaluation.course(i), evaluation.robot(), settings.trial.conditions.friction));

  const std::vector<Highlight> highlights = pick_highlights(
      evaluation, rows, settings.engine == "planar" ? planar_seconds : other_seconds);
  Json::array_t replays(highlights.size());
  parallel_for(static_cast<int>(highlights.size()), settings.trial.threads,
               [&](int i) { replays[i] = replay_json(evaluation, highlights[i]); });
  report["replays"] = std::move(replays);
  return make_page("report", to_text(report));
}

std::vector<Field> ReportFiles::fields() {
  return {{"report", &report, "write an HTML page with the worst episodes to watch"},
          {"animation", &animation, "write an SVG of one episode of the first course"}};
}

void ReportFiles::check_paths(const Evaluation& evaluation) const {
  for (const std::string& path : {report, animation}) {
    if (!path.empty()) check_replaceable(path, evaluation.list_inputs());
  }
  if (!report.empty() && !animation.empty() &&
      fs::weakly_canonical(fs::absolute(report)) == fs::weakly_canonical(fs::absolute(animation)))
    throw InputError("--report and --animation name the same file");
}

void ReportFiles::write_files(const Evaluation& evaluation, std::span<const ResultRow> rows) const {
  if (!animation.empty()) write_file(animation, animation_svg(evaluation, rows));
  if (!report.empty()) write_file(report, report_html(evaluation, rows));
}

}  // namespace grouser
