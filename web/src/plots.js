// The plots under a replay. They share one time axis and one cursor.
import { lineChart } from "./chart.js";
import { button, html, setText } from "./dom.js";
import { nameTag } from "./results.js";
import { explain, whole } from "./words.js";

/**
 * @typedef {object} Quantity
 * @property {"pitch" | "rate" | "front" | "rear" | "speed"} key
 * @property {string} title
 * @property {string} unit
 * @property {number[]} include
 */

/** @type {Quantity[]} */
const quantities = [
  { key: "pitch", title: "Pitch", unit: "°", include: [-5, 5] },
  { key: "rate", title: "Pitch rate", unit: " rad/s", include: [0, 0.5] },
  { key: "speed", title: "Commanded speed", unit: " m/s", include: [0, 0.1] },
  { key: "front", title: "Front flippers", unit: "°", include: [-5, 5] },
  { key: "rear", title: "Rear flippers", unit: "°", include: [-5, 5] },
];

/**
 * When the runtime overruled the operator, a lane for each controller.
 * @param {Evaluation} report
 * @param {Replay} replay
 * @param {number[]} span
 */
function eventLanes(report, replay, [from, to]) {
  if (replay.tracks.every((track) => track.events.length === 0)) return null;
  const heading = html(
    "header",
    {},
    html("h3", {}, "Reflex and failsafes"),
    html("small", {}, html("i", { class: "mark limited" }), "limited"),
    html("small", {}, html("i", { class: "mark held" }), "held"),
  );
  const share = 100 / (to - from);
  const lanes = replay.tracks.map((track, index) =>
    html(
      "div",
      { class: `lane colour-${report.controllers[index].colour}` },
      ...track.events.map((event) =>
        html("i", {
          class: event.state,
          title: explain(event.reason),
          style: `left: ${(event.from - from) * share}%; width: ${(event.to - event.from) * share}%`,
        }),
      ),
    ),
  );
  return html("div", {}, heading, ...lanes);
}

/**
 * Each reason that a controller met, as a button that goes to its first time.
 * @param {Evaluation} report
 * @param {Replay} replay
 * @param {(time: number) => void} seek
 */
export function eventList(report, replay, seek) {
  if (replay.tracks.every((track) => track.events.length === 0)) {
    const off = report.settings.reflex === "none";
    return [html("small", {}, off ? "The reflex was off." : "The reflex never stepped in.")];
  }
  return replay.tracks.flatMap(({ events }, index) =>
    [...new Set(events.map((event) => event.reason))].map((reason) => {
      const same = events.filter((event) => event.reason === reason);
      const seconds = same.reduce((sum, event) => sum + event.to - event.from, 0);
      return button(
        { class: "event" },
        () => seek(same[0].from + 0.01),
        nameTag(report.controllers[index]),
        html("span", {}, explain(reason)),
        html("small", {}, `from ${same[0].from.toFixed(1)} s, for ${seconds.toFixed(1)} s in all`),
      );
    }),
  );
}

/**
 * @param {Evaluation} report
 * @param {Replay} replay
 * @param {Frame[][]} frames Of each controller.
 * @param {number[]} span
 */
export function linkedPlots(report, replay, frames, span) {
  const steady = frames.every((own) => own.every((frame) => frame.speed === own[0].request));
  const shown = quantities.filter(({ key }) =>
    key === "front" || key === "rear" ? report.robot[key] : key !== "speed" || !steady,
  );
  const plots = shown.map(({ key, title, unit, include }, place) => {
    const readouts = report.controllers.map(({ colour, name }) =>
      html("span", { class: `tag colour-${colour}`, title: name }),
    );
    const chart = lineChart({
      span,
      include,
      height: 72,
      labelX: place + 1 === shown.length ? (time) => `${time} s` : undefined,
      series: frames
        .map((own, index) => ({
          style: `colour-${report.controllers[index].colour}`,
          points: own.map((frame) => [frame.time, frame[key]]),
        }))
        .reverse(),
    });
    const heading = html("header", {}, html("h3", {}, title), ...readouts);
    return { key, unit, readouts, element: html("div", { "data-plot": key }, heading, chart) };
  });
  return {
    elements: [eventLanes(report, replay, span), ...plots.map((plot) => plot.element)],
    /** @param {Frame[]} now */
    show(now) {
      for (const { key, unit, readouts } of plots) {
        now.forEach((frame, index) => {
          const figure = unit === "°" ? whole(frame[key]) : frame[key].toFixed(2);
          setText(readouts[index], figure + unit);
        });
      }
    },
  };
}
