// The page of `grouser eval --report`.
import { courseRows, sketch } from "./courses.js";
import { assign, button, byId, fill, html, icon, pageData } from "./dom.js";
import { learningCurves } from "./learning.js";
import { metricsCsv, metricsTable } from "./metrics.js";
import { keyFrame, Player } from "./player.js";
import { nameTag, tally } from "./results.js";
import { verdictCard } from "./verdict.js";
import { capital, counted, judgement, spaced, whole } from "./words.js";

const evaluation = /** @type {Evaluation} */ (pageData());
const player = new Player(evaluation);
/** Seconds shown before the moment that matters. A stuck robot has stood still for six. */
const leadIn = { stuck: 10, other: 5 };
/** @type {Map<Replay, HTMLElement>} */
const episodeCards = new Map();

/**
 * @param {Replay} replay
 * @param {number} time
 */
function select(replay, time) {
  for (const [own, card] of episodeCards) {
    assign(card, { "aria-pressed": String(own === replay) });
    const strip = byId("episodes");
    if (own === replay)
      strip.scrollLeft = card.offsetLeft - (strip.clientWidth - card.offsetWidth) / 2;
  }
  player.load(replay, time);
}

/**
 * @param {Replay} replay
 * @param {number} controller
 */
function watchWorst(replay, controller) {
  const track = replay.tracks[controller];
  select(replay, keyFrame(track).time - leadIn[track.outcome === "stuck" ? "stuck" : "other"]);
  byId("replay").scrollIntoView();
  player.play();
}

/**
 * @param {Replay} replay
 * @param {number} subject
 */
function episodeCard(replay, subject) {
  const track = replay.tracks[subject];
  const course = evaluation.courses[replay.course];
  const { text, tone } = judgement(track.outcome, course.hazard);
  const { x, time } = keyFrame(track);
  const end = course.hazard ? Math.min(track.finish, x + 4 * evaluation.robot.reach) : track.finish;
  const typical = replay.typical && subject === evaluation.subject;
  return button(
    { class: `episode ${tone}` },
    () => select(replay, time),
    sketch(
      replay.ground,
      [x],
      Math.max(track.start, replay.ground[0]),
      Math.min(end, replay.ground[replay.ground.length - 2]),
    ),
    html(
      "b",
      {},
      tone === "good" ? `Peak ${track.peak_pitch_rate.toFixed(2)} rad/s` : capital(text),
    ),
    html("span", { title: course.name }, course.name),
    html("small", {}, `episode ${replay.episode}${typical ? ", typical" : ""}`),
  );
}

/**
 * Everything that depends on which controller is on trial.
 * @param {number} subject
 */
function judge(subject) {
  [...byId("subjects").children].forEach((tab, index) => {
    assign(tab, { "aria-pressed": String(index === subject) });
  });
  fill(byId("verdict"), verdictCard(evaluation, subject, watchWorst));
  fill(byId("courses"), ...courseRows(evaluation, subject, watchWorst));
  const ranked = [...evaluation.replays].sort(
    (a, b) => b.tracks[subject].badness - a.tracks[subject].badness,
  );
  episodeCards.clear();
  for (const replay of ranked) episodeCards.set(replay, episodeCard(replay, subject));
  fill(byId("episodes"), ...episodeCards.values());
  fill(byId("ranked-for"), nameTag(evaluation.controllers[subject]));
  select(ranked[0], keyFrame(ranked[0].tracks[subject]).time);
}

/** @param {number} index */
function subjectTab(index) {
  const { failed, bad } = tally(evaluation, index);
  const tone = bad > 0 ? "bad" : failed > 0 ? "warn" : "good";
  return button(
    {},
    () => judge(index),
    nameTag(evaluation.controllers[index]),
    html("small", { class: tone }, failed > 0 ? `${whole(failed)} failed` : icon("good")),
  );
}

function describe() {
  const { robot, settings, courses, results } = evaluation;
  document.title = `${robot.name}: Grouser report`;
  const speed = Number(settings.speed) || (settings.conditions !== "field" && robot.cruise_speed);
  const facts = [
    `${counted(courses.length, "course")} × ${counted(results[0].episodes, "episode")}`,
    `${settings.conditions} conditions`,
    speed ? `${speed} m/s` : "changing speed",
    settings.reflex === "none" ? "no reflex" : `reflex ${settings.reflex}`,
    `${settings.engine} engine`,
  ];
  fill(byId("facts"), html("b", {}, robot.name), ...facts.map((fact) => html("span", {}, fact)));
  const entries = Object.entries({ ...settings, speed: speed ? String(speed) : "changing" });
  fill(
    byId("settings"),
    ...entries.map(([key, value]) => html("span", {}, `${spaced(key)} `, html("b", {}, value))),
  );
}

describe();
if (evaluation.controllers.length > 1)
  fill(byId("subjects"), ...evaluation.controllers.map((_, index) => subjectTab(index)));
judge(evaluation.subject);
fill(byId("metrics"), metricsTable(evaluation));
fill(byId("learning"), ...learningCurves(evaluation));
// The byte-order mark tells Excel that it is UTF-8.
const csv = new Blob(["\ufeff", metricsCsv(evaluation)], { type: "text/csv" });
assign(byId("csv"), { href: URL.createObjectURL(csv) });
