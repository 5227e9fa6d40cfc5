// Building elements. Text always goes in as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @template {Element} E @param {E} node @param {Attributes} attributes @param {Child[]} children */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...children.flatMap((child) => child || []));
  return node;
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {Child[]} children */
export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} className @param {Child[]} children */
export const div = (className, ...children) => el("div", { class: className }, ...children);

/** @param {Node} node @returns {(text: string) => void} */
export const textSetter = (node) => (text) => (node.textContent = text);

/** Side by side; on a phone they wrap. @param {Child[]} children */
export const across = (...children) => div("across", ...children);

/** One above the other, `width` units wide on a projector. @param {number} width @param {Child[]} children */
export const down = (width, ...children) => el("div", { class: "down", style: `--width:${width}` }, ...children);

/** Like `down`, but centred beside the main picture. @type {typeof down} */
export const beside = (width, ...children) => Object.assign(down(width, ...children), { className: "down between" });

/** A whole scene: one wide part, with a row of others below it. @param {Child} top @param {Child[]} row */
export const overRow = (top, ...row) => [down(77, top, onPhone(1, across(...row)))];

/** Where a part stands on a phone: lower comes first. @template {HTMLElement} E @param {number} order @param {E} node */
export function onPhone(order, node) {
  node.style.setProperty("--order", String(order));
  return node;
}

/** Marks a part as a symbol's own: it takes the colour, and lights up with the symbol. @template {Element} E @param {string} role @param {E} node */
export function symbolOf(role, node) {
  node.setAttribute("data-symbol", role);
  node.setAttribute("style", `${node.getAttribute("style") ?? ""};--symbol:var(--${role})`);
  return node;
}

/** Text with _{subscripts}, ^{superscripts} and {role|symbols}. @param {string} text @returns {Child[]} */
export const rich = (text) =>
  text.split(/([_^]\{[^}]*\}|\{\w+\|(?:[^{}]|\{[^}]*\})*\})/).map((part, i) => {
    if (i % 2 === 0) return part;
    if (part[0] !== "{") return el(part[0] === "_" ? "sub" : "sup", {}, part.slice(2, -1));
    const bar = part.indexOf("|");
    return symbolOf(part.slice(1, bar), el("b", {}, ...rich(part.slice(bar + 1, -1))));
  });

/** "1 move", "2 moves". @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** "a, b and 3 more". @param {string[]} names @param {number} most that are written out */
export const briefly = (names, most, joint = ", ") =>
  names.slice(0, most).join(joint) + (names.length > most ? ` and ${names.length - most} more` : "");

/** A number with a true minus sign, and never −0. @param {number} value @param {number} digits */
export const fixed = (value, digits = 2) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

/** "0.50, −1.25". @param {number[]} values @param {number} digits */
export const listed = (values, digits = 2) => values.map((value) => fixed(value, digits)).join(", ");

/** @param {number} fraction @param {number} digits */
export const percent = (fraction, digits = 0) => `${fixed(100 * fraction, digits)}%`;

/** @param {number} count */
export const grouped = (count) => Math.round(count).toLocaleString("en");

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
