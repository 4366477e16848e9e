// What the operator holds and presses: keys, buttons on the page, and a gamepad.

/** @type {Record<string, string>} */
const keyActions = {
  arrowright: "forward",
  arrowup: "forward",
  arrowleft: "back",
  arrowdown: "back",
  shift: "fast",
  w: "front-up",
  s: "front-down",
  q: "rear-up",
  a: "rear-down",
  f: "automatic",
  x: "reflex",
  r: "restart",
  n: "another",
};

/**
 * By the buttons' numbers in the standard layout of the Gamepad API.
 * @type {Record<number, string>}
 */
const padActions = {
  0: "automatic",
  1: "reflex",
  2: "another",
  3: "restart",
  4: "rear-up",
  5: "front-up",
  6: "rear-down",
  7: "front-down",
  12: "forward",
  13: "back",
  14: "back",
  15: "forward",
};

/** A stick at rest seldom reads zero. */
const deadZone = 0.15;

export class Controls {
  /**
   * The action of each key, pointer or button that is down.
   * @type {Map<string, string>}
   */
  #held = new Map();
  #stick = 0;
  /** False from when the window loses the focus until it has it again. */
  focused = document.hasFocus();
  hasGamepad = false;

  /** @param {(action: string) => void} pressed */
  constructor(pressed) {
    this.pressed = pressed;
    addEventListener("keydown", (event) => {
      const action = keyActions[event.key.toLowerCase()];
      // macOS reports no release of a key while Command is down.
      if (event.metaKey) this.#held.clear();
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof HTMLSelectElement && /Up|Down/.test(event.key)) return;
      event.preventDefault();
      // A key that was down before the focus came back must be pressed anew.
      if (!event.repeat) this.#set(event.code, action);
    });
    addEventListener("keyup", (event) => this.#set(event.code, undefined));
    addEventListener("pointerdown", ({ target, pointerId, button }) => {
      const key = target instanceof Element && target.closest("[data-hold]:enabled");
      if (key instanceof HTMLElement && button === 0)
        this.#set(`pointer ${pointerId}`, key.dataset.hold);
    });
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"]))
      addEventListener(end, (event) => this.#set(`pointer ${event.pointerId}`, undefined));
    addEventListener("contextmenu", () => this.#held.clear());
    addEventListener("focus", () => (this.focused = true));
    addEventListener("blur", () => {
      this.focused = false;
      this.#held.clear();
      this.#stick = 0;
    });
  }

  /**
   * @param {string} source
   * @param {string | undefined} action Undefined once it is let go.
   */
  #set(source, action) {
    if (action === undefined) {
      this.#held.delete(source);
    } else if (!this.#held.has(source)) {
      this.#held.set(source, action);
      this.pressed(action);
    }
  }

  /** A gamepad sends no events, so call this before each reading. */
  poll() {
    const pads = navigator.getGamepads().filter((pad) => pad?.connected);
    const pad = pads.find((each) => each?.mapping === "standard") ?? pads[0];
    this.hasGamepad = Boolean(pad);
    if (!this.focused) return;
    for (const [index, action] of Object.entries(padActions))
      this.#set(`pad ${index}`, pad?.buttons[Number(index)]?.pressed ? action : undefined);
    const [right = 0, down = 0] = pad?.axes ?? [];
    const push = Math.abs(right) > Math.abs(down) ? right : -down;
    this.#stick = (Math.sign(push) * Math.max(Math.abs(push) - deadZone, 0)) / (1 - deadZone);
  }

  /** @param {string} action */
  holds(action) {
    return [...this.#held.values()].includes(action);
  }

  /**
   * 1, 0 or -1.
   * @param {string} more
   * @param {string} less
   */
  between(more, less) {
    return Number(this.holds(more)) - Number(this.holds(less));
  }

  /**
   * m/s
   * @param {Robot} robot
   */
  speed({ cruise_speed, max_speed }) {
    const keys = this.between("forward", "back") * (this.holds("fast") ? max_speed : cruise_speed);
    return keys || this.#stick * max_speed;
  }
}
