// Line charts that are drawn again at the width that they are given.
import { fill, html, svg } from "./dom.js";

/**
 * @typedef {object} Series
 * @property {string} style Its classes.
 * @property {number[][]} points
 *
 * @typedef {object} Chart
 * @property {Series[]} series
 * @property {number[]} span Of x.
 * @property {number} height
 * @property {number[]} [include] Values that the y axis shows in any case.
 * @property {(x: number) => string} [labelX] Without it there are no labels below.
 */

/** The room for the y axis, as --gutter in report.css. */
const gutter = 48;

/**
 * Round numbers from `low` to `high`, at most about `count`.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++)
    values.push(Number((i * step).toPrecision(10)));
  return values;
}

/**
 * @param {Chart} chart
 * @param {number} width
 */
function drawChart({ series, span: [from, to], height, include = [], labelX }, width) {
  const values = [...include, ...series.flatMap(({ points }) => points.map(([, y]) => y))];
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b), low + 1e-3);
  /** @type {(value: number) => number} */
  const x = (value) => gutter + ((value - from) / (to - from)) * (width - gutter);
  /** @type {(value: number) => number} */
  const y = (value) => height - 6 - ((value - low) / (high - low)) * (height - 12);

  const marks = [];
  for (const value of ticks(low, high, height / 16)) {
    const label = String(value).replace("-", "−");
    marks.push(
      svg("path", { class: value === 0 ? "zero" : "tick", d: `M${gutter} ${y(value)}H${width}` }),
      svg("text", { x: gutter - 8, y: y(value) + 4, "text-anchor": "end" }, label),
    );
  }
  for (const value of labelX ? ticks(from, to, width / 70) : []) {
    const anchor = x(value) > width - 20 ? "end" : "middle";
    marks.push(
      svg("text", { x: x(value), y: height + 14, "text-anchor": anchor }, labelX?.(value)),
    );
  }
  for (const { style, points } of series) {
    const corners = points.map(([a, b]) => `${x(a).toFixed(1)} ${y(b).toFixed(1)}`);
    marks.push(
      svg("path", { class: `line ${style}`, d: corners.length > 0 && `M${corners.join(" ")}h.1` }),
    );
  }
  return svg("svg", { width, height: height + (labelX ? 20 : 0), "aria-hidden": "true" }, ...marks);
}

/** @param {Chart} chart */
export function lineChart(chart) {
  const box = html("div", { class: "chart" });
  box.style.height = `${chart.height + (chart.labelX ? 20 : 0)}px`;
  const observer = new ResizeObserver(() => {
    if (!box.isConnected) observer.disconnect();
    else if (box.clientWidth > gutter) fill(box, drawChart(chart, box.clientWidth));
  });
  observer.observe(box);
  return box;
}
