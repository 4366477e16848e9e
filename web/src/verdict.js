// The top of the report: whether to trust a controller, and where it is worst.
import { button, html, icon } from "./dom.js";
import {
  formatCrossSlope,
  interval,
  rankCourses,
  resultOf,
  tally,
  worstReplay,
} from "./results.js";
import { counted, percent, whole } from "./words.js";

/** On a course. With fewer, a clean sheet still allows for over 7 failures in 100. */
const enoughEpisodes = 50;
/** A ratio needs this many episodes that both controllers finished. */
const minPairedEpisodes = 10;
/** Degrees of unsimulated cross slope from which the verdict is not green. */
const crossSlopeLimit = 10;

/**
 * A result on the course with the steepest cross slope, if any course has one.
 * @param {Evaluation} report
 */
function findSteepestCrossSlope(report) {
  return report.courses
    .flatMap((course, index) => (course.has_cross_slope ? [resultOf(report, index, 0)] : []))
    .sort((a, b) => (b.cross_slope_deg ?? 0) - (a.cross_slope_deg ?? 0))
    .at(0);
}

/**
 * @param {Evaluation} report
 * @param {number} subject
 * @returns {{ tone: "good" | "warn" | "bad", label: string, claim: string }}
 */
function verdictOf(report, subject) {
  const { bad, failed, episodes } = tally(report, subject);
  const all = counted(episodes, "episode");
  if (bad > 0)
    return {
      tone: "bad",
      label: "It can tip over",
      claim: `tipped over in ${whole(bad)} of ${all}`,
    };
  if (failed > 0) {
    const claim = `never tipped over, but failed in ${whole(failed)} of ${all}`;
    return failed > episodes / 10
      ? { tone: "bad", label: "It often fails", claim }
      : { tone: "warn", label: "It sometimes fails", claim };
  }
  const hazards = report.courses.filter((course) => course.hazard).length;
  let deed = hazards > 0 ? "got through, or stopped short of a hazard," : "got through";
  if (hazards === report.courses.length) deed = "stayed upright";
  const claim = `${deed} in ${whole(episodes)} of ${all}`;
  if ((findSteepestCrossSlope(report)?.cross_slope_deg ?? 0) >= crossSlopeLimit)
    return { tone: "warn", label: "Cross slope not simulated", claim };
  return report.results[0].episodes < enoughEpisodes
    ? { tone: "warn", label: "Too few episodes to tell", claim }
    : { tone: "good", label: "No failures", claim };
}

/**
 * @param {string} label
 * @param {string} figure
 * @param {import("./dom.js").Child[]} words
 */
function finding(label, figure, ...words) {
  const parts = [html("h2", {}, label), html("strong", {}, figure), html("p", {}, ...words)];
  return html("div", { class: "finding" }, ...parts);
}

/**
 * @param {Evaluation} report
 * @param {number} subject
 */
function riskFinding(report, subject) {
  const { failed, episodes, text } = tally(report, subject);
  // Easy courses would dilute an interval over all of them, so it is for the one that fails most.
  const [most] = rankCourses(report, subject).sort((a, b) => b.failed - a.failed);
  const [low, high] = interval(most.failed, most.episodes).map(percent);
  if (failed === 0) {
    const where = report.courses.length > 1 ? "On each course" : "On this course";
    const words = `${where}, with 95% confidence, in ${report.settings.conditions} conditions.`;
    return finding("Chance of failing", `Under ${high}`, words);
  }
  const there = `On ${report.courses[most.course].name} it is ${low} to ${high}`;
  return finding(
    "Chance of failing",
    percent(failed / episodes),
    `${text}. ${there}, with 95% confidence.`,
  );
}

/**
 * @param {Evaluation} report
 * @param {number} subject
 * @param {(replay: Replay, controller: number) => void} watch
 */
function worstFinding(report, subject, watch) {
  const { course, failed, episodes, text, peak } = rankCourses(report, subject)[0];
  const replay = worstReplay(report, course, subject);
  const { name, beyond } = report.courses[course];
  const element = finding(
    "Worst on",
    name,
    failed > 0
      ? `${text}, of ${counted(episodes, "episode")}.`
      : `Its hardest jolt was there: ${peak.toFixed(2)} rad/s of pitch.`,
    failed > 0 && beyond && " It has a step, gap or slope beyond this robot’s safe limits.",
  );
  if (replay) {
    const action = () => watch(replay, subject);
    element.append(button({ class: "primary" }, action, icon("play"), "Watch the worst episode"));
  }
  return element;
}

/**
 * @param {Evaluation} report
 * @param {number} subject
 */
function baselineFinding(report, subject) {
  const { controllers, paired_means } = report;
  const others = [...controllers.keys()].filter((index) => index !== subject);
  const rival = others.find((index) => controllers[index].fixed) ?? others[0];
  if (rival === undefined) {
    const other = html("code", {}, controllers[subject].fixed ? "default" : "fixed");
    return finding("Against others", "Not compared", "Add ", other, " to the command.");
  }
  const label = `Against ${controllers[rival].name}`;
  const [own, its] = [subject, rival].map((index) => tally(report, index).failed);
  const failures = `${counted(own, "failure")} against ${whole(its)}.`;
  const means = [paired_means[subject][rival], paired_means[rival][subject]];
  const pairCount = means[0].episode_count;
  const paired = `${counted(pairCount, "episode")} that both finished`;
  if (pairCount < minPairedEpisodes) {
    const reason = `A ratio needs ${minPairedEpisodes} episodes that both finished, and there`;
    const count = pairCount === 1 ? "is 1" : `are ${pairCount}`;
    return finding(label, failures.slice(0, -1), `${reason} ${count}.`);
  }

  const rates = means.map((mean) => mean.peak_pitch_rate);
  const travels = means.map((mean) => mean.pitch_travel);
  // Below 0.05 rad/s the ride is calm, and a ratio would mean nothing.
  const ratio = Math.max(rates[0], 0.05) / Math.max(rates[1], 0.05);
  let figure = "As smooth";
  if (ratio < 0.9) figure = `${(1 / ratio).toFixed(1)}× gentler`;
  if (ratio > 1.1) figure = `${ratio.toFixed(1)}× rougher`;
  if (own > its && ratio <= 1.1) figure += ", but fails more";
  /** @type {(pair: number[]) => string} */
  const against = (pair) => pair.map((value) => value.toFixed(2)).join(" against ");
  const detail = `Over the ${paired}: peak pitch rate ${against(rates)} rad/s, pitch travel ${against(travels)} rad. In all,`;
  return finding(label, figure, `${detail} ${failures}`);
}

/**
 * What the verdict does not cover.
 * @param {Evaluation} report
 */
function limits(report) {
  const { settings, courses } = report;
  const steepest = findSteepestCrossSlope(report);
  /** @type {(words: string, flag: string) => (string | Node)[]} */
  const gap = (words, flag) => [` ${words} `, html("code", {}, flag), "."];
  const unguarded = settings.reflex === "none" && courses.some((course) => course.hazard);
  return html(
    "p",
    { class: "limits" },
    settings.engine === "planar"
      ? "All of this is simulated, in a side view."
      : "All of this is simulated.",
    steepest &&
      html(
        "b",
        { class: "cross-slope" },
        ` The profile of ${steepest.course} omits a ${formatCrossSlope(steepest)}, and so the risk of rolling over.`,
      ),
    ...(courses.every((course) => course.ground)
      ? gap("For unseen ground, add", "--course random")
      : []),
    ...(settings.conditions === "field"
      ? []
      : gap("For sensor errors, slip and an erratic operator, add", "--conditions field")),
    ...(unguarded ? gap("Only the reflex stops at a hazard: add", "--reflex default") : []),
  );
}

/**
 * @param {Evaluation} report
 * @param {number} subject
 * @param {(replay: Replay, controller: number) => void} watch
 */
export function verdictCard(report, subject, watch) {
  const { tone, label, claim } = verdictOf(report, subject);
  const name = html("b", {}, report.controllers[subject].name);
  return html(
    "div",
    { class: `card verdict ${tone}` },
    html(
      "header",
      {},
      html("span", { class: "seal" }, icon(tone)),
      html("div", {}, html("p", { class: "label" }, label), html("h1", {}, name, ` ${claim}.`)),
    ),
    html(
      "div",
      { class: "findings" },
      riskFinding(report, subject),
      worstFinding(report, subject, watch),
      baselineFinding(report, subject),
    ),
    limits(report),
  );
}
