// The animation is in SMIL, which browsers play even where an SVG is shown as an image.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/xml.hpp"
#include "view/drawing.hpp"
#include "view/highlights.hpp"
#include "view/page.hpp"
#include "view/report.hpp"

namespace grouser {
namespace {

// In pixels.
constexpr int panel_width = 440;
constexpr int panel_height = 340;
constexpr int gap = 12;
constexpr int margin = 18;
constexpr int scene_height = 250;
constexpr int plot_width = panel_width - 2 * margin;
constexpr int plot_floor = panel_height - 14;
constexpr int plot_height = 46;

constexpr float reaches_in_view = 4.4;
constexpr int speed_up = 3;
constexpr Seconds final_pause = 4;  // Simulated, before the loop begins again.

/// The few of `count` samples between which straight lines stay within 1 of all the others, by
/// Douglas and Peucker's method.
std::vector<int> key_samples(int count, const std::function<Point(int)>& value) {
  std::vector<int> keys = {0};
  for (std::vector<int> ahead = {count - 1}; !ahead.empty();) {
    const int first = keys.back();
    const int last = ahead.back();
    std::pair<float, int> furthest = {1, last};
    for (int i = first + 1; i < last; ++i) {
      const float share = static_cast<float>(i - first) / (last - first);
      const Point line = value(first) + (value(last) - value(first)) * share;
      furthest = std::max(furthest, {length(value(i) - line), i});
    }
    if (furthest.second == last) {
      keys.push_back(last);
      ahead.pop_back();
    } else {
      ahead.push_back(furthest.second);
    }
  }
  return keys;
}

/// One controller's part of the picture.
class Panel {
 public:
  /// The loop lasts `seconds` of simulated time, and the plot reaches up to `top_rate`.
  Panel(const Robot& robot, const Trace& trace, Seconds seconds, float top_rate)
      : robot_(robot), trace_(trace), seconds_(seconds), top_rate_(top_rate) {}

  [[nodiscard]] std::string svg(const std::string& title) const {
    const Metrics& metrics = trace_.episode.metrics;
    std::string outcome = word_of(trace_.episode.outcome);
    std::ranges::replace(outcome, '_', ' ');
    return fmt::format(
        R"(<rect class="sky" width="{0}" height="{1}"/>{3})"
        R"(<text class="title" x="{4}" y="32">{5}</text>)"
        R"(<text x="{4}" y="52">{6} · pitch travel {7:.2f} rad</text>)"
        R"(<rect class="strip" y="{2}" width="{0}" height="{1}"/>{8})"
        R"(<text x="{4}" y="{9}">Pitch rate</text>)"
        R"(<text x="{10}" y="{9}" text-anchor="end">peak <tspan class="figure">{11:.2f} rad/s</tspan></text>)"
        R"(<rect class="frame" width="{0}" height="{1}" rx="12"/>)",
        panel_width, panel_height, scene_height, scene(), margin, xml_text(title), outcome,
        metrics.pitch_travel, plot(), scene_height + 22, panel_width - margin,
        metrics.peak_pitch_rate);
  }

 private:
  using Channel = std::function<Point(const Moment&)>;

  /// Of the loop.
  [[nodiscard]] double share_at(int index) const {
    return (trace_.moments[index].time - trace_.moments.front().time) / seconds_;
  }

  /// An element that follows a channel to within `tolerance`. `pattern` formats its two numbers.
  [[nodiscard]] std::string animate(std::string_view element, const char* pattern, float tolerance,
                                    const Channel& channel) const {
    const auto value = [&](int index) {
      const Point point = channel(trace_.moments[index]);
      return std::isfinite(point.x + point.z) ? point : Point{0, 0};
    };
    std::string times;
    std::vector<std::string> values;
    for (const int key : key_samples(static_cast<int>(trace_.moments.size()),
                                     [&](int index) { return value(index) * (1 / tolerance); })) {
      times += fmt::format("{:.4f};", share_at(key));
      values.push_back(fmt::format(fmt::runtime(pattern), value(key).x, value(key).z));
    }
    return fmt::format(
        R"(<{} dur="{:.2f}s" repeatCount="indefinite" keyTimes="{}1" values="{};{}"/>)", element,
        seconds_ / speed_up, times, fmt::join(values, ";"), values.back());
  }

  [[nodiscard]] std::string turn(const std::function<float(const Moment&)>& clockwise) const {
    return animate(R"(animateTransform attributeName="transform" type="rotate")", "{:.1f}", 0.15,
                   [&](const Moment& moment) { return Point{clockwise(moment) / degree, 0}; });
  }

  /// The robot stays in the middle, and the ground moves.
  [[nodiscard]] std::string scene() const {
    const float reach = robot_.reach();
    const auto [least, most] = std::ranges::minmax_element(
        trace_.moments, {}, [](const Moment& moment) { return moment.centre.x; });
    const float from = least->centre.x - reaches_in_view * reach;
    const float to = most->centre.x + reaches_in_view * reach;
    std::string line;
    float bottom = 0;
    for (const Point point : ground_between(*trace_.course, from, to, 2000)) {
      line += fmt::format(" {} {}", millimetres(point.x), -millimetres(point.z));
      bottom = min(bottom, point.z - reaches_in_view * reach);
    }
    const std::string slide =
        animate(R"(animateTransform attributeName="transform" type="translate")", "{:.0f} {:.0f}",
                3 * reach, [](const Moment& moment) {
                  return Point{-1e3F * moment.centre.x, 1e3F * moment.centre.z};
                });
    const std::string roll =
        animate(R"(animate attributeName="stroke-dashoffset")", "{:.0f}", 100 * reach,
                [](const Moment& moment) { return Point{-1e3F * moment.centre.x, 0}; });
    const std::string robot =
        robot_svg(robot_, {turn([](const Moment& moment) { return -moment.angles[front]; }),
                           turn([](const Moment& moment) { return moment.angles[rear]; })});
    return fmt::format(R"svg(<g transform="translate({} {}) scale({:.4g})"><g>{})svg"
                       R"(<path class="ground" d="M{} {}{}V{}Z"/></g><g>{}{}{}</g></g>)",
                       panel_width / 2, scene_height * 0.6,
                       panel_width / (1e3 * reaches_in_view * reach), slide, millimetres(from),
                       -millimetres(bottom), line, -millimetres(bottom),
                       turn([](const Moment& moment) { return -moment.pitch; }), roll, robot);
  }

  /// Drawn whole, and uncovered as time goes by.
  [[nodiscard]] std::string plot() const {
    const std::vector<float> rates = pitch_rates(robot_, trace_);
    const auto height = [&](int index) {
      return std::fmin(rates[index] / top_rate_, 1.F) * plot_height;
    };
    const double loops = seconds_ / (seconds_ - final_pause);
    std::string line;
    for (const int key : key_samples(static_cast<int>(rates.size()),
                                     [&](int index) { return Point{2 * height(index), 0}; })) {
      line += fmt::format(" {:.1f} {:.1f}", margin + share_at(key) * loops * plot_width,
                          plot_floor - height(key));
    }
    return fmt::format(
        R"(<path class="rate" d="M{0} {1}{2}V{1}Z"/>)"
        R"(<rect class="strip" x="{3}" y="{4}" width="{3}" height="{3}" opacity=".85">)"
        R"(<animate attributeName="x" dur="{5:.2f}s" repeatCount="indefinite" values="{0};{6:.0f}"/></rect>)",
        margin, plot_floor, line, panel_width, plot_floor - plot_height - 2, seconds_ / speed_up,
        margin + loops * plot_width);
  }

  const Robot& robot_;
  const Trace& trace_;
  Seconds seconds_;
  float top_rate_;
};

std::string title_of(const std::string& controller) {
  if (controller == "fixed") return "Fixed flippers";
  return controller == "default" ? "Grouser’s default policy" : controller;
}

}  // namespace

std::string animation_svg(const Evaluation& evaluation, std::span<const ResultRow> rows) {
  const std::vector<std::string>& controllers = evaluation.settings().controllers;
  const int count = static_cast<int>(controllers.size());
  const int episode = typical_episode(rows[subject_of(controllers)].trial.episodes,
                                      is_hazard(evaluation.course(0)));
  std::vector<Trace> traces;
  Seconds longest = sample_period;
  float top_rate = 1;
  for (int i = 0; i < count; ++i) {
    const Trace& trace = traces.emplace_back(evaluation.trace(0, i, episode));
    longest = std::max(longest, trace.moments.back().time - trace.moments.front().time);
    top_rate = std::fmax(top_rate, trace.episode.metrics.peak_pitch_rate);
  }

  const int columns = count == 3 ? 3 : std::min(count, 2);
  std::string panels;
  for (int i = 0; i < count; ++i) {
    panels += fmt::format(
        R"svg(<g class="colour-{}" transform="translate({} {})" clip-path="url(#panel)">{}</g>)svg"
        "\n",
        colour_of(controllers, i), i % columns * (panel_width + gap),
        i / columns * (panel_height + gap),
        Panel(evaluation.robot(), traces[i], longest + final_pause, top_rate)
            .svg(title_of(controllers[i])));
  }
  int height = (count + columns - 1) / columns * (panel_height + gap) - gap;
  if (const auto& slope = evaluation.course(0).cross_slope; slope && slope->is_significant()) {
    constexpr int caption_height = 28;
    height += caption_height;
    panels += fmt::format(
        R"(<text x="{}" y="{}">Not simulated: {:.0f}° cross slope, {:.2f} m left-right</text>)"
        "\n",
        margin, height - 8, slope->angle / degree, slope->height_difference);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="animation" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<!-- grouser-view 1 -->
<title>{2} on {3}, simulated, at {4} times the speed</title>
<style>
{5}</style>
<clipPath id="panel"><rect width="{6}" height="{7}" rx="12"/></clipPath>
{8}<text x="{9}" y="32" text-anchor="end">{4}× speed</text>
</svg>
)",
      columns * (panel_width + gap) - gap, height, xml_text(evaluation.robot().name),
      xml_text(evaluation.course(0).name), speed_up, scene_style(), panel_width, panel_height,
      panels, columns * (panel_width + gap) - gap - margin);
}

}  // namespace grouser
