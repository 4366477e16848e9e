// A robot on its course, seen from the side by a camera that follows it.
import { assign, fill, html, svg } from "./dom.js";
import { cellsOf } from "./frames.js";

/**
 * @param {number[]} points
 * @param {(x: number, y: number) => string} piece Takes y downwards, as SVG does.
 */
function pathThrough(points, piece) {
  let path = "";
  for (let i = 0; i < points.length; i += 2) path += piece(points[i], -points[i + 1]);
  return path;
}

/** @param {number[]} points */
export function heightRange(points) {
  const heights = points.filter((_, i) => i % 2 === 1);
  return [heights.reduce((a, b) => Math.min(a, b)), heights.reduce((a, b) => Math.max(a, b))];
}

/**
 * @param {number[]} ground
 * @param {number} depth Below its lowest point.
 */
export function groundPath(ground, depth) {
  const bottom = depth - heightRange(ground)[0];
  return `M${ground[0]} ${bottom}${pathThrough(ground, (x, y) => `L${x} ${y}`)}V${bottom}Z`;
}

/**
 * @param {number[]} ground
 * @param {number} x
 */
export function groundAt(ground, x) {
  let i = 0;
  while (i + 4 < ground.length && ground[i + 2] < x) i += 2;
  const [x0, z0, x1, z1] = ground.slice(i, i + 4);
  return x1 > x0 ? z0 + (z1 - z0) * Math.min(Math.max((x - x0) / (x1 - x0), 0), 1) : z1;
}

/** @param {Robot} robot */
function gridCell(robot) {
  return robot.reach > 450 ? 500 : 200;
}

/** @param {Robot} robot */
export function stageLegend(robot) {
  /** @type {(kind: string, text: string) => HTMLElement} */
  const entry = (kind, text) => html("span", {}, html("i", { class: `mark ${kind}` }), text);
  return html(
    "p",
    { class: "legend" },
    entry("contacts", "contact"),
    entry("seen", "perceived"),
    entry("unseen", "unseen"),
    entry("cell", `${gridCell(robot) / 1000} m`),
  );
}

export class Stage {
  #grid = svg("path", { class: "grid" });
  #ground = svg("path", { class: "ground" });
  #lines = svg("g", { class: "lines" });
  #robot = svg("g", { class: "robot" });
  #seen = svg("path", { class: "dots seen" });
  #unseen = svg("path", { class: "dots unseen" });
  #contacts = svg("path", { class: "dots contacts" });
  /** @type {number[]} */
  #profile = [];

  /**
   * @param {Robot} robot
   * @param {number} zoom
   */
  constructor(robot, zoom = 1) {
    this.reach = robot.reach;
    this.cell = gridCell(robot);
    this.zoom = zoom;
    const drawing = `<svg xmlns="http://www.w3.org/2000/svg">${robot.drawing}</svg>`;
    const parts = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
    fill(this.#robot, ...parts.children);
    const far = 24 * this.cell;
    let lines = "";
    for (let at = -far; at <= far; at += this.cell)
      lines += `M${at} ${-far}V${far}M${-far} ${at}H${far}`;
    assign(this.#grid, { d: lines });
    this.element = svg("svg", {
      class: "stage",
      role: "img",
      "aria-label": "The robot from the side",
    });
    this.element.append(this.#grid, this.#lines, this.#ground, this.#robot);
    this.element.append(this.#unseen, this.#seen, this.#contacts);
  }

  /**
   * @param {number[]} ground
   * @param {{ finish: number }} lines
   */
  setCourse(ground, { finish }) {
    this.#profile = ground;
    assign(this.#ground, { d: groundPath(ground, 10 * this.reach) });
    const place = `translate(${finish} ${-groundAt(ground, finish)}) scale(${this.reach / 100})`;
    const flag = svg("path", { d: "M-1 0V-100H1L32-88 1-76V0Z", transform: place });
    fill(this.#lines, flag);
  }

  /**
   * @param {Frame} frame
   * @param {Scan | null | undefined} scan
   */
  show(frame, scan) {
    const { x, z } = frame;
    const [width, height] = [(3.4 * this.reach) / this.zoom, (2.6 * this.reach) / this.zoom];
    assign(this.element, { viewBox: `${x - width / 2} ${-z - 0.55 * height} ${width} ${height}` });
    assign(this.#grid, { transform: `translate(${x - (x % this.cell)} ${(z % this.cell) - z})` });
    assign(this.#robot, {
      transform: `translate(${x} ${-z}) rotate(${-frame.pitch})`,
      "stroke-dashoffset": -x,
    });
    this.#robot.querySelector(".front")?.setAttribute("transform", `rotate(${-frame.front})`);
    this.#robot.querySelector(".rear")?.setAttribute("transform", `rotate(${frame.rear})`);

    const { known, unknown } = scan ? cellsOf(scan) : { known: [], unknown: [] };
    const hidden = unknown.flatMap((at) => [at, groundAt(this.#profile, at)]);
    /** @type {(x: number, y: number) => string} */
    const dot = (at, y) => `M${at} ${y}h.1`;
    assign(this.#seen, { d: pathThrough(known, dot) });
    assign(this.#unseen, { d: pathThrough(hidden, dot) });
    assign(this.#contacts, { d: pathThrough(frame.contacts, dot) });
  }
}
