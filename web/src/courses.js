// Every controller on every course, as bars.
import { button, html, icon, svg } from "./dom.js";
import {
  formatCrossSlope,
  nameTag,
  rankCourses,
  resultOf,
  spreadOf,
  tally,
  worstReplay,
} from "./results.js";
import { groundAt, groundPath, heightRange } from "./stage.js";
import { percent } from "./words.js";

/**
 * A course's outline, to scale.
 * @param {number[]} ground
 * @param {number[]} marks The x of places to point out.
 * @param {number} from
 * @param {number} to
 */
export function sketch(ground, marks, from = ground[0], to = ground[ground.length - 2]) {
  const [low, high] = heightRange(ground);
  const height = Math.max(1.5 * (high - low), 0.3 * (to - from));
  const edge = 0.04 * (to - from);
  const viewBox = `${from - edge} ${-(low + high + 1.1 * height) / 2} ${to - from + 2 * edge} ${height}`;
  const dots = marks
    .map((x) => `M${Math.min(Math.max(x, from), to)} ${-groundAt(ground, x)}h.1`)
    .join("");
  const level = [
    from - 9 * height,
    ground[1],
    ...ground,
    to + 9 * height,
    ground[ground.length - 1],
  ];
  return svg(
    "svg",
    { class: "sketch", viewBox, "aria-hidden": "true" },
    svg("path", { class: "ground", d: groundPath(level, 3 * height) }),
    svg("path", { class: "dots places", d: dots }),
  );
}

/**
 * @param {string} text
 * @param {[string, number][]} pieces Each one's class and its share of the width.
 */
function bar(text, pieces) {
  const fills = pieces
    .filter(([, share]) => share > 0)
    .map(([kind, share]) => html("i", { class: kind, style: `width: ${100 * share}%` }));
  return html("span", { class: "bar" }, html("b", {}, text), html("span", {}, ...fills));
}

/**
 * @param {Evaluation} report
 * @param {number} subject
 * @param {(replay: Replay, controller: number) => void} watch
 */
export function courseRows(report, subject, watch) {
  /** @type {(row: Result, metric: string) => number} */
  const meanOf = (row, metric) => spreadOf(row, metric)?.mean ?? 0;
  const topRate = Math.max(0.5, ...report.results.map((row) => row.hardest_jolt));
  const topTravel = Math.max(0.5, ...report.results.map((row) => meanOf(row, "pitch_travel")));

  /** @type {(course: number, index: number) => HTMLElement} */
  const line = (course, index) => {
    const controller = report.controllers[index];
    const { good, warn, bad, episodes, text } = tally(report, index, [course]);
    const replay = worstReplay(report, course, index);
    const result = resultOf(report, course, index);
    const [rate, travel] = [meanOf(result, "peak_pitch_rate"), meanOf(result, "pitch_travel")];
    /** @type {(mean: number) => string} */
    const figure = (mean) => (result.reached > 0 ? mean.toFixed(2) : "–");
    const passed = bar(percent(good / episodes), [
      ["good", good / episodes],
      ["warn", warn / episodes],
      ["bad", bad / episodes],
    ]);
    passed.append(html("small", { class: bad > 0 ? "bad" : "warn" }, text));
    return button(
      {
        class: `entrant colour-${controller.colour}${index === subject ? " subject" : ""}`,
        disabled: !replay,
        title: replay && "Watch its worst episode here",
      },
      () => replay && watch(replay, index),
      nameTag(controller),
      passed,
      bar(figure(rate), [
        ["own", rate / topRate],
        ["whisker", (result.hardest_jolt - rate) / topRate],
      ]),
      bar(figure(travel), [["own", travel / topTravel]]),
      icon("play"),
    );
  };

  return rankCourses(report, subject).map(({ course }) => {
    const { name, ground, hazard, has_cross_slope } = report.courses[course];
    const drawn = hazard ? "impassable: to pass is to stay upright" : "a new course each episode";
    return html(
      "div",
      { class: "course" },
      html(
        "div",
        { class: "about" },
        html("h3", {}, name),
        ground
          ? sketch(ground, resultOf(report, course, subject).failed_at)
          : html("small", {}, drawn),
        has_cross_slope &&
          html(
            "small",
            { class: "cross-slope" },
            `Not simulated: ${formatCrossSlope(resultOf(report, course, subject))}`,
          ),
      ),
      html("div", {}, ...report.controllers.map((_, index) => line(course, index))),
    );
  });
}
