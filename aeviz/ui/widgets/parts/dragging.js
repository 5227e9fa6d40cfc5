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

/** @param {HTMLElement} node @param {() => void} onPress */
export function onSpace(node, onPress) {
  node.addEventListener("keydown", (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    onPress();
  });
}

/** A ring on a canvas that shows where the keyboard is. @param {HTMLCanvasElement} canvas */
function nibOn(canvas) {
  const [nib, holder] = [el("i", { class: "nib" }), div("paper")];
  canvas.replaceWith(holder);
  holder.append(canvas, nib);
  /** @param {number[]} at */
  const moveTo = ([right, below]) => Object.assign(nib.style, { left: `${100 * right}%`, top: `${100 * below}%` });
  return { holder, moveTo };
}

/** A canvas to draw on. From the keyboard, Space lowers and lifts a pen that the arrows move. @param {HTMLCanvasElement} canvas @param {OnDrag} onDrag @param {() => void} [onRelease] */
export function followPen(canvas, onDrag, onRelease) {
  const nib = nibOn(canvas);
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
    nib.moveTo(at);
    if (isDown) onDrag(at, false);
  };
  followArrows(canvas, () => at, move, 0.05);
  onSpace(canvas, () => {
    if (isDown) return lift();
    isDown = true;
    onDrag(at, true);
  });
  canvas.addEventListener("blur", lift);
  return nib.holder;
}

/**
 * A square grid on a canvas, whose cells are pressed by the pointer, or by Space where the arrows have put a cursor.
 * @param {HTMLCanvasElement} canvas @param {number} side in cells @param {import("../data/cells.js").Cell<number>} held the cell under the cursor
 * @param {(index: number, starting: boolean) => void} onPress
 */
export function followCells(canvas, side, held, onPress) {
  const nib = nibOn(canvas);
  const middle = () => [held.value % side, Math.floor(held.value / side)].map((i) => (i + 0.5) / side);
  /** @param {number[]} at */
  const hold = (at) => {
    const [column, line] = at.map((fraction) => Math.min(side - 1, Math.floor(fraction * side)));
    held.set(line * side + column);
  };
  held.follow(() => nib.moveTo(middle()));
  followPointer(canvas, (at, starting) => [hold(at), onPress(held.value, starting)]);
  followArrows(canvas, middle, hold, 1 / side);
  onSpace(canvas, () => onPress(held.value, true));
}
