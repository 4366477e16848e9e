// The page of `grouser play`. The robot and its runtime are in the program; this sends the
// operator's wishes and draws the answers.
import { Controls } from "./controls.js";
import { assign, byId, fill, html, pageData, setText } from "./dom.js";
import { frameOf } from "./frames.js";
import { Stage, stageLegend } from "./stage.js";
import { counted, explain, shellWord, whole } from "./words.js";

const setup = /** @type {PlaySetup} */ (pageData());
const stage = new Stage(setup.robot, 0.72);
const picker = /** @type {HTMLSelectElement} */ (byId("course"));
const automatic = /** @type {HTMLInputElement} */ (byId("automatic"));
const reflex = /** @type {HTMLInputElement} */ (byId("reflex"));
const controls = new Controls((action) => {
  if (/^(front|rear)-/.test(action)) automatic.checked = false;
  else document.getElementById(action)?.click();
});
/** ms between messages, and between tries once the program has gone. */
const [period, retryPeriod] = [16, 1000];
/** What `reflex train` needs: one each to train, to tune and to test on. */
const leastFalls = 3;
/** @type {{ file: string, falls: number }[]} */
const saved = [];
let run = 0;

/**
 * Throws what the program refuses.
 * @param {string} path
 * @param {object} message
 */
async function ask(path, message) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(message) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** @param {() => Promise<unknown>} action */
async function attempt(action) {
  try {
    await action();
    setText(byId("problem"), "");
  } catch (error) {
    setText(byId("problem"), error instanceof Error ? error.message : String(error));
    run = 0;
  }
}

/** @param {boolean} anew */
function start(anew) {
  return attempt(() => ask("/start", { course: picker.selectedIndex, anew }));
}

async function save() {
  saved.push(await ask("/save", {}));
  const falls = saved.reduce((sum, log) => sum + log.falls, 0);
  const files = saved.map((log) => shellWord(log.file)).join(" ");
  const advice =
    falls < leastFalls
      ? `Learning needs ${leastFalls} falls, and you have saved ${falls}. Switch the reflex off, drive off hazard-cliff, and save again. Then:`
      : "Learn a reflex from it:";
  fill(
    byId("saved"),
    html("p", {}, "Saved ", html("b", {}, saved[saved.length - 1].file), `. ${advice}`),
    html("code", {}, `grouser reflex train ${files} --robot ${shellWord(setup.robot_flag)}`),
  );
}

/**
 * @param {string} tone
 * @param {string} title
 * @param {string} words
 */
function announce(tone, title = "", words = "") {
  assign(byId("banner"), { class: tone, hidden: title === "" });
  setText(byId("banner-title"), title);
  setText(byId("banner-words"), words);
}

/** @param {PlayState} state */
function render(state) {
  if (state.scene) {
    stage.setCourse(state.scene.ground, state.scene);
    picker.selectedIndex = state.scene.course;
    assign(byId("another"), { hidden: !setup.courses[state.scene.course].random });
    run = state.run;
  }
  const frame = frameOf(state.frame);
  stage.show(frame, state.scan);
  setText(byId("speed"), frame.speed.toFixed(2).replace("-", "−"));
  setText(byId("request"), frame.request.toFixed(2).replace("-", "−"));
  for (const key of /** @type {const} */ (["pitch", "front", "rear"]))
    setText(byId(key), `${whole(frame[key])}°`);
  assign(byId("reason"), { class: `status ${state.state}` });
  setText(byId("reason"), explain(state.reason));
  const logged = `${whole(state.logged_seconds)} s, ${counted(state.falls, "fall")}`;
  setText(byId("logged"), state.log_full ? `${logged}. The log is full: save it.` : logged);
  for (const key of document.querySelectorAll("button[data-hold]"))
    key.classList.toggle("down", controls.holds(key.getAttribute("data-hold") ?? ""));
  assign(byId("gamepad"), { class: controls.hasGamepad && "good" });
  setText(byId("gamepad"), controls.hasGamepad ? "Gamepad connected" : "Gamepad");

  if (!controls.focused) announce("warn", "Stopped", "Click here to drive.");
  else if (state.phase === "fallen") announce("bad", "It fell over", "Press R to start again.");
  else if (state.phase === "diverged")
    announce("bad", "The simulator diverged", "Press R to start again.");
  else if (state.phase === "finished")
    announce("good", "Through", "Press R to start again, or pick a course.");
  else announce("");
}

/**
 * On losing the focus it asks for a stop and then only watches, so that another window can drive.
 */
async function drive() {
  for (let driving = false; ;) {
    const began = performance.now();
    controls.poll();
    const wishes = (driving || controls.focused) && {
      speed: controls.speed(setup.robot),
      automatic: automatic.checked,
      reflex: reflex.checked,
      flippers: ["front", "rear"].map((end) => controls.between(`${end}-up`, `${end}-down`)),
    };
    driving = controls.focused;
    const state = await ask("/tick", { run, ...wishes }).catch(() => null);
    if (state) {
      render(state);
    } else {
      announce(
        "bad",
        "No answer from grouser play",
        "Start it again, and open the address it gives.",
      );
      run = 0;
    }
    const pause = state ? began + period - performance.now() : retryPeriod;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/**
 * @param {HTMLInputElement} toggle
 * @param {string | null} name
 */
function offer(toggle, name) {
  toggle.checked = name !== null;
  toggle.disabled = name === null;
  setText(byId(`${toggle.id}-name`), name ?? "none was given");
}

document.title = `${setup.robot.name}: Grouser play`;
setText(byId("robot"), setup.robot.name);
byId("scene").prepend(stage.element);
fill(byId("legend"), stageLegend(setup.robot));
fill(picker, ...setup.courses.map(({ name }) => html("option", {}, name)));
offer(automatic, setup.controller);
offer(reflex, setup.reflex);
for (const end of /** @type {const} */ (["front", "rear"])) {
  for (const part of document.querySelectorAll(`[data-end=${end}]`))
    assign(part, { hidden: !setup.robot[end] });
}
picker.addEventListener("change", () => {
  picker.blur(); // The arrow keys are for driving.
  start(false);
});
byId("restart").addEventListener("click", () => start(false));
byId("another").addEventListener("click", () => start(true));
byId("save").addEventListener("click", () => attempt(save));
drive();
