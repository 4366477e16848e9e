// Plays one episode, with the controllers side by side.
import { assign, byId, fill, html, icon, setText } from "./dom.js";
import { frameAt, framesOf, indexAt } from "./frames.js";
import { eventList, linkedPlots } from "./plots.js";
import { nameTag } from "./results.js";
import { Stage, stageLegend } from "./stage.js";
import { capital, explain, judgement } from "./words.js";

/**
 * The frame that says most about a track: where it failed, or else its hardest jolt.
 * @param {Track} track
 */
export function keyFrame(track) {
  const frames = framesOf(track);
  return frameAt(frames, track.badness >= 1 ? Infinity : track.roughest);
}

/**
 * @param {Evaluation} report
 * @param {Replay} replay
 * @param {number} index
 */
function trackPanel(report, replay, index) {
  const track = replay.tracks[index];
  const controller = report.controllers[index];
  const stage = new Stage(report.robot);
  stage.setCourse(replay.ground, track);
  const { text, tone } = judgement(track.outcome, report.courses[replay.course].hazard);
  const status = html("p", { class: "status" });
  const figures = `Peak ${track.peak_pitch_rate.toFixed(2)} rad/s · travel ${track.pitch_travel.toFixed(2)} rad`;
  const element = html(
    "figure",
    { class: `panel colour-${controller.colour}` },
    stage.element,
    html(
      "figcaption",
      {},
      nameTag(controller),
      html("span", { class: `pill ${tone}` }, capital(text)),
      html("small", {}, figures),
    ),
    status,
  );
  /** @param {Frame} frame */
  const show = (frame) => {
    stage.show(frame, track.scans[indexAt(track.scans, (scan) => scan[0] / 1000, frame.time)]);
    const event = track.events.find(({ from, to }) => from <= frame.time && frame.time < to);
    assign(status, { class: `status ${event?.state ?? ""}` });
    setText(status, event ? explain(event.reason) : "");
  };
  return { element, show };
}

export class Player {
  #scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  #pace = /** @type {HTMLSelectElement} */ (byId("pace"));
  #span = [0, 1];
  #time = 0;
  /** The pending animation frame, or 0 while paused. */
  #playing = 0;
  /** @type {(time: number) => void} */
  #show = () => {};

  /** @param {Evaluation} report */
  constructor(report) {
    this.report = report;
    fill(byId("legend"), stageLegend(report.robot));
    byId("play").addEventListener("click", () => this.toggle());
    this.#scrubber.addEventListener("input", () => this.scrub(this.#scrubber.valueAsNumber));
    this.#scrubber.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.toggle();
    });
    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (event.buttons !== 1) return;
      const { left, width } = byId("timeline").getBoundingClientRect();
      const [from, to] = this.#span;
      this.scrub(from + ((event.clientX - left) / width) * (to - from));
    };
    byId("plots").addEventListener("pointerdown", follow);
    byId("plots").addEventListener("pointermove", follow);
  }

  /**
   * Pauses at `time`.
   * @param {Replay} replay
   * @param {number} time
   */
  load(replay, time) {
    const frames = replay.tracks.map(framesOf);
    const from = Math.min(...frames.map((own) => own[0].time));
    const to = Math.max(from + 0.02, ...frames.map((own) => own[own.length - 1].time));
    this.#span = [from, to];
    const panels = replay.tracks.map((_, index) => trackPanel(this.report, replay, index));
    const plots = linkedPlots(this.report, replay, frames, this.#span);
    fill(byId("panels"), ...panels.map((panel) => panel.element));
    fill(byId("charts"), ...plots.elements);
    fill(byId("events"), ...eventList(this.report, replay, (at) => this.scrub(at)));
    setText(
      byId("showing"),
      `${this.report.courses[replay.course].name}, episode ${replay.episode}`,
    );
    assign(this.#scrubber, { min: from, max: to });
    this.#show = (at) => {
      const now = frames.map((own) => frameAt(own, at));
      panels.forEach((panel, index) => panel.show(now[index]));
      plots.show(now);
    };
    this.scrub(time);
  }

  /** @param {number} time */
  scrub(time) {
    this.pause();
    this.#seek(time);
  }

  toggle() {
    if (this.#playing) this.pause();
    else this.play();
  }

  pause() {
    cancelAnimationFrame(this.#playing);
    this.#playing = 0;
    fill(assign(byId("play"), { "aria-label": "Play" }), icon("play"));
  }

  play() {
    if (this.#time >= this.#span[1]) this.#seek(0);
    fill(assign(byId("play"), { "aria-label": "Pause" }), icon("pause"));
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const advance = (now) => {
      const elapsed = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.#seek(this.#time + elapsed * Number(this.#pace.value));
      if (this.#time < this.#span[1]) this.#playing = requestAnimationFrame(advance);
      else this.pause();
    };
    this.#playing = requestAnimationFrame(advance);
  }

  /** @param {number} time */
  #seek(time) {
    const [from, to] = this.#span;
    this.#time = Math.min(Math.max(time, from), to);
    this.#scrubber.valueAsNumber = this.#time;
    byId("cursor").style.left = `${(100 * (this.#time - from)) / (to - from)}%`;
    setText(byId("clock"), `${this.#time.toFixed(1)} / ${to.toFixed(1)} s`);
    this.#show(this.#time);
  }
}
