// Dragging with a mouse, a pen, a finger or the keyboard. Positions are fractions of the element, from its top left.
import { clamp } from "../maths/arrays.js";
import { instruct } from "./alternatives.js";
import { div, el } from "./dom.js";

/** @typedef {(at: number[], starting: boolean) => void} OnDrag */

/** @type {Record<string, number[]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {HTMLElement} node @param {OnDrag} onDrag @param {() => void} [onRelease] */
export function followPointer(node, onDrag, onRelease) {
  /** @type {number | null} */
  let held = null;
  /** @param {PointerEvent} event @param {boolean} starting */
  const report = ({ clientX, clientY }, starting) => {
    const box = node.getBoundingClientRect();
    onDrag([clamp((clientX - box.left) / box.width, 0, 1), clamp((clientY - box.top) / box.height, 0, 1)], starting);
  };
  node.classList.add("draggable");
  node.addEventListener("pointerdown", (event) => {
    if (held !== null || event.button !== 0) return;
    held = event.pointerId;
    node.setPointerCapture(held);
    report(event, true);
  });
  node.addEventListener("pointermove", (event) => event.pointerId === held && report(event, false));
  node.addEventListener("lostpointercapture", (event) => {
    if (event.pointerId !== held) return;
    held = null;
    onRelease?.();
  });
}

/** Arrow keys move a point; with Shift, further. @param {HTMLElement} node @param {() => number[]} from @param {(at: number[]) => void} onMove @param {number} step */
export function followArrows(node, from, onMove, step = 0.02) {
  node.tabIndex = 0;
  node.setAttribute("role", "application");
  node.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    onMove(from().map((fraction, i) => clamp(fraction + direction[i] * step * (event.shiftKey ? 4 : 1), 0, 1)));
  });
}

/** A canvas to draw on. From the keyboard, Space lowers and lifts a pen that the arrows move. @param {HTMLCanvasElement} canvas @param {OnDrag} onDrag @param {() => void} [onRelease] */
export function followPen(canvas, onDrag, onRelease) {
  const nib = el("i", { class: "nib" });
  const holder = div("paper");
  canvas.replaceWith(holder);
  holder.append(canvas, nib);
  instruct(canvas, "Draw here. With the keyboard, Space lowers and lifts the pen and the arrows move it.");
  let [at, isDown] = [[0.5, 0.5], false];
  const lift = () => {
    if (!isDown) return;
    isDown = false;
    onRelease?.();
  };
  followPointer(canvas, onDrag, onRelease);
  /** @param {number[]} next */
  const move = (next) => {
    at = next;
    Object.assign(nib.style, { left: `${100 * at[0]}%`, top: `${100 * at[1]}%` });
    if (isDown) onDrag(at, false);
  };
  followArrows(canvas, () => at, move, 0.05);
  canvas.addEventListener("keydown", (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    if (isDown) return lift();
    isDown = true;
    onDrag(at, true);
  });
  canvas.addEventListener("blur", lift);
  return holder;
}
