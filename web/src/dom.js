// Elements are built here and nowhere else, so a string can only ever become text.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Attributes} attributes False and undefined ones are removed.
 */
export function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(assign(document.createElement(tag), attributes), ...children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(assign(element, attributes), ...children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves unchanged text alone, so that it can be selected and is not announced again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @returns {unknown} */
export function pageData() {
  return JSON.parse(byId("data").textContent ?? "");
}

const iconPaths = {
  play: "M5 2.5v11l9-5.5z",
  pause: "M3.5 3h3v10h-3zM9.5 3h3v10h-3z",
  good: "M6.4 12.6 2 8.2l1.5-1.5 2.9 2.9 6.1-6.1L14 5z",
  warn: "M6.8 2h2.4l-.4 8H7.2zM6.9 11.6h2.2V14H6.9z",
  bad: "M4.3 2.8 8 6.5l3.7-3.7 1.5 1.5L9.5 8l3.7 3.7-1.5 1.5L8 9.5l-3.7 3.7-1.5-1.5L6.5 8 2.8 4.3z",
};

/** @param {keyof typeof iconPaths} name */
export function icon(name) {
  const shape = svg("path", { d: iconPaths[name] });
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, shape);
}
