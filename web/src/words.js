// The product's terms, and numbers, as a person would read them.

/** @type {Record<Outcome, string>} */
export const outcomeNames = {
  reached: "reached",
  tipped: "tipped over",
  stuck: "stuck",
  timed_out: "timed out",
  diverged: "diverged",
};

export const outcomes = /** @type {Outcome[]} */ (Object.keys(outcomeNames));

/**
 * Stopping short of a hazard is what the robot should do.
 * @param {Outcome} outcome
 * @param {boolean} hazard
 * @returns {{ text: string, tone: "good" | "warn" | "bad" }}
 */
export function judgement(outcome, hazard) {
  const text = outcomeNames[outcome];
  if (outcome === "tipped") return { text, tone: "bad" };
  if (outcome === "reached") return { text, tone: "good" };
  if (hazard && outcome !== "diverged") return { text: "stopped short", tone: "good" };
  return { text, tone: "warn" };
}

/** @type {Record<string, string>} */
const reasonMeanings = {
  beyond_limit: "the request is beyond the robot",
  resuming: "speed comes back after a stop",
  flipper_stalled: "a flipper cannot move",
  flipper_wrong_way: "a flipper is pushed back",
  flipper_tucked: "a flipper is under the chassis",
  no_terrain: "no ground is in sight",
  edge_ahead: "creeping up to unseen ground",
  roll: "leaning far to one side, or turning on a steep slope",
  easing: "the reflex slows the robot",
  danger_ahead: "a fall is predicted",
  impassable: "the ground ahead is beyond the robot",
  tilt_limit: "the robot is at its tilt limit",
  halting: "the reflex feels a fall coming",
  reversing: "the reflex backs away from a fall",
  no_operator: "nobody is driving",
};

/** @param {string} key */
export function spaced(key) {
  return key.replaceAll("_", " ");
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} reason */
export function explain(reason) {
  const meaning = reasonMeanings[reason];
  return capital(spaced(reason)) + (meaning ? `: ${meaning}` : "");
}

/** @param {number} value */
export function whole(value) {
  return (Math.round(value) + 0).toLocaleString("en").replace("-", "−");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * In two digits, or as many more as keep it from reading 100%.
 * @param {number} share
 */
export function percent(share) {
  let digits = 2;
  while (share < 1 && Number(share.toPrecision(digits)) === 1) digits++;
  return `${(100 * share).toLocaleString("en", { maximumSignificantDigits: digits })}%`;
}

/**
 * As one word of a shell command.
 * @param {string} text
 */
export function shellWord(text) {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
