// What the rows of an evaluation add up to.
import { html } from "./dom.js";
import { judgement, outcomes, whole } from "./words.js";

/**
 * @param {Evaluation} report
 * @param {number} course
 * @param {number} controller
 */
export function resultOf(report, course, controller) {
  return report.results[course * report.controllers.length + controller];
}

/**
 * The cross slope that a course's profile omits, as text.
 * @param {Result} result Any result on that course.
 */
export function formatCrossSlope({ cross_slope_deg, left_right_difference_m }) {
  const difference = (left_right_difference_m ?? 0).toFixed(2);
  return `${whole(cross_slope_deg ?? 0)}° cross slope, ${difference} m left to right`;
}

/**
 * Null if no episode reached the goal.
 * @param {Result} result
 * @param {string} metric
 * @returns {Spread | null}
 */
export function spreadOf(result, metric) {
  return Reflect.get(result, metric) ?? null;
}

/**
 * A controller's episodes on some courses, by how they ended.
 * @param {Evaluation} report
 * @param {number} controller
 * @param {number[]} courses
 */
export function tally(report, controller, courses = [...report.courses.keys()]) {
  const tones = { good: 0, warn: 0, bad: 0 };
  /** @type {Map<string, number>} */
  const failures = new Map();
  for (const course of courses) {
    for (const outcome of outcomes) {
      const count = resultOf(report, course, controller)[outcome];
      const { text, tone } = judgement(outcome, report.courses[course].hazard);
      tones[tone] += count;
      if (tone !== "good" && count > 0) failures.set(text, (failures.get(text) ?? 0) + count);
    }
  }
  const failed = tones.warn + tones.bad;
  const text = [...failures].map(([name, count]) => `${whole(count)} ${name}`).join(", ");
  return { ...tones, failed, episodes: tones.good + failed, text };
}

/**
 * Wilson's 95% interval for a share.
 * @param {number} count
 * @param {number} total
 */
export function interval(count, total) {
  const z = 1.96;
  const middle = count + z ** 2 / 2;
  const half = z * Math.sqrt((count * (total - count)) / total + z ** 2 / 4);
  return [middle - half, middle + half].map((end) =>
    Math.min(Math.max(end / (total + z ** 2), 0), 1),
  );
}

/**
 * The replay of a controller's worst episode on a course, if the report had room for it.
 * @param {Evaluation} report
 * @param {number} course
 * @param {number} controller
 */
export function worstReplay(report, course, controller) {
  return report.replays.find(
    (each) => each.course === course && each.worst_for.includes(controller),
  );
}

/**
 * The worst first: by tipping over, then by other failures, then by the roughest episode.
 * @param {Evaluation} report
 * @param {number} controller
 */
export function rankCourses(report, controller) {
  return [...report.courses.keys()]
    .map((course) => ({
      course,
      ...tally(report, controller, [course]),
      peak: Math.max(
        resultOf(report, course, controller).hardest_jolt,
        worstReplay(report, course, controller)?.tracks[controller].peak_pitch_rate ?? 0,
      ),
    }))
    .sort((a, b) => b.bad - a.bad || b.warn - a.warn || b.peak - a.peak);
}

/** @param {Controller} controller */
export function nameTag({ name, colour }) {
  return html("span", { class: `tag colour-${colour}`, title: name }, name);
}
