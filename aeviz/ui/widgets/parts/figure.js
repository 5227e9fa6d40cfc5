// A captioned figure, and the files that it can be saved as.
import { el, textSetter } from "./dom.js";
import { units } from "./theme.js";

/** @typedef {{pixels: Float32Array, shape: number[]}} Image channels first, in [0, 1] */
/** @typedef {(string | number)[][]} Table with a header row */
/**
 * @typedef {object} Saves
 * @property {() => string} title
 * @property {() => HTMLCanvasElement} [png]
 * @property {() => SVGElement} [svg]
 * @property {() => import("../saving/paper.js").Labels} [labels] make a map or a grid a figure for a paper
 * @property {() => Table | Promise<Table>} [csv]
 * @property {(t: number) => Promise<Image>} [gif] the frame at a fraction t of the loop
 * @property {number} [frames]
 */

/** What the Save dialog offers for an element of the stage. @type {WeakMap<Element, Saves>} */
export const savesOf = new WeakMap();

/** @param {string} title @param {Size} width @param {Element} body @param {Omit<Saves, "title">} formats */
export function figure(title, width, body, formats) {
  const [name, remark] = [el("span", {}, title), el("span", { class: "value" })];
  const node = el("figure", { style: `--width:${units(width)}` }, el("figcaption", {}, name, remark), body);
  /** @type {Saves} */
  const saves = { title: () => title, ...formats };
  savesOf.set(node, saves);
  body.setAttribute("aria-label", title);
  return {
    node,
    saves,
    /** Text at the caption's far end. */
    remark: textSetter(remark),
    /** @param {string} text what it is @param {string} [caption] what stands above it */
    rename(text, caption = text) {
      name.textContent = caption;
      saves.title = () => text;
      body.setAttribute("aria-label", text);
    },
  };
}
