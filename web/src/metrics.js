// All the figures, as a table and as a CSV file.
import { html } from "./dom.js";
import { formatCrossSlope, nameTag, spreadOf } from "./results.js";
import { capital, outcomes, spaced, whole } from "./words.js";

/**
 * A metric that is not here is shown as it comes.
 * @type {Record<string, { unit: string, digits: number, scale?: number }>}
 */
const metricFormats = {
  pitch_travel: { unit: "rad", digits: 2 },
  peak_pitch_rate: { unit: "rad/s", digits: 2 },
  height_rate: { unit: "m/s", digits: 3 },
  time: { unit: "s", digits: 1 },
  flipper_travel: { unit: "rad", digits: 1 },
  flipper_torque: { unit: "% of limit", digits: 0, scale: 100 },
  stalled_share: { unit: "% of time", digits: 0, scale: 100 },
  lifted_share: { unit: "% of time", digits: 0, scale: 100 },
  roll_travel: { unit: "rad", digits: 2 },
  yaw_travel: { unit: "rad", digits: 2 },
};

/**
 * Leaves out what is zero throughout, as roll is in a side view.
 * @param {Evaluation} report
 */
export function metricsTable({ results, metrics, controllers, courses }) {
  const ends = outcomes.filter((key) => key === "reached" || results.some((row) => row[key] > 0));
  const columns = metrics
    .filter((key) => results.some((row) => spreadOf(row, key)?.mean))
    .map((key) => ({ key, ...(metricFormats[key] ?? { unit: "", digits: 3 }) }));
  /** @type {(key: string, unit: string) => HTMLElement} */
  const heading = (key, unit) =>
    html(
      "th",
      { scope: "col" },
      capital(spaced(key.replace("_share", ""))),
      html("small", {}, unit),
    );
  const head = html(
    "tr",
    {},
    heading("course", ""),
    heading("controller", ""),
    ...ends.map((key) => heading(key, `of ${whole(results[0].episodes)}`)),
    ...columns.map(({ key, unit }) => heading(key, unit)),
  );
  const rows = results.map((row, i) => {
    const first = i % controllers.length === 0;
    return html(
      "tr",
      { class: first && "first" },
      first &&
        html(
          "th",
          { scope: "row", rowspan: controllers.length },
          row.course,
          courses[i / controllers.length].has_cross_slope &&
            html("small", { class: "cross-slope" }, formatCrossSlope(row)),
        ),
      html("th", { scope: "row" }, nameTag(controllers[i % controllers.length])),
      ...ends.map((key) => html("td", { class: row[key] === 0 && "nil" }, whole(row[key]))),
      ...columns.map(({ key, digits, scale = 1 }) => {
        const spread = spreadOf(row, key);
        if (!spread) return html("td", { class: "nil" }, "–");
        const [mean, sd] = [spread.mean, spread.sd].map((value) => (value * scale).toFixed(digits));
        return html("td", {}, mean, html("small", {}, ` ±${sd}`));
      }),
    );
  });
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
}

/**
 * A spreadsheet would run a name that begins like a formula, unless an apostrophe comes first.
 * @param {string} text
 */
export function csvText(text) {
  return `"${(/^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

/** @param {Evaluation} report */
export function metricsCsv({ results, metrics }) {
  const terrainKeys = /** @type {const} */ (["cross_slope_deg", "left_right_difference_m"]);
  const names = metrics.flatMap((key) => [`${key}_mean`, `${key}_sd`]);
  const rows = results.map((row) => [
    csvText(row.course),
    csvText(row.controller),
    row.episodes,
    ...outcomes.map((key) => row[key]),
    ...metrics.flatMap((key) => [spreadOf(row, key)?.mean, spreadOf(row, key)?.sd]),
    ...terrainKeys.map((key) => row[key]),
  ]);
  const lines = [
    ["course", "controller", "episodes", ...outcomes, ...names, ...terrainKeys],
    ...rows,
  ];
  return lines.map((cells) => `${cells.join(",")}\r\n`).join("");
}
