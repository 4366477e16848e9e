// The learning curves of the policies that came with their run folders.
import { lineChart } from "./chart.js";
import { html } from "./dom.js";
import { nameTag } from "./results.js";

const curvePlots = [
  {
    title: "Reached, %",
    scale: 100,
    trained: "reached_share",
    validated: "validation_reached_share",
  },
  { title: "Peak pitch rate, rad/s", include: [0], validated: "validation_peak_pitch_rate" },
  { title: "Pitch travel, rad", include: [0], validated: "validation_pitch_travel" },
  { title: "Reward of an episode", trained: "episode_reward" },
];

/** @param {Controller[]} controllers */
function curveCharts(controllers) {
  const decisions = controllers.flatMap(({ curve }) => curve?.columns?.decisions ?? []);
  const span = [0, decisions.reduce((/** @type {number} */ a, b) => Math.max(a, b ?? 0), 1)];
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  return curvePlots.map(({ title, scale = 1, include, trained, validated }) => {
    const series = controllers.flatMap(({ colour, curve }) =>
      Object.entries({ trained, validated }).map(([kind, column]) => ({
        style: `colour-${colour} ${kind}`,
        points: (curve?.columns?.[column ?? ""] ?? []).flatMap((value, row) =>
          value === null ? [] : [[curve?.columns?.decisions[row] ?? 0, value * scale]],
        ),
      })),
    );
    if (series.every(({ points }) => points.length === 0)) return null;
    const chart = lineChart({ series, span, include, height: 130, labelX: compact.format });
    return html("div", {}, html("h3", {}, title), chart);
  });
}

/** @param {Evaluation} report */
export function learningCurves({ controllers }) {
  const trained = controllers.filter(({ curve }) => curve);
  if (trained.length === 0) {
    const example = html("code", {}, "runs/NAME/policy.json");
    return [
      html(
        "p",
        { class: "note" },
        "There is one for a policy in its run folder, such as ",
        example,
        ".",
      ),
    ];
  }
  return [
    html("div", { class: "curves" }, ...curveCharts(trained)),
    html(
      "p",
      { class: "legend" },
      ...trained.map(nameTag),
      html("span", {}, "Over decisions. Bold is validation, and thin is training."),
    ),
    ...trained.map(
      ({ curve }) => curve?.problem && html("p", { class: "note warn" }, curve.problem),
    ),
  ];
}
