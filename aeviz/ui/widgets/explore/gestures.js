// A map under a mouse, fingers or the keyboard. Positions are in the map's own pixels, from its top left.
import { clamp, mean } from "../maths/arrays.js";
import { instruct } from "../parts/alternatives.js";
import { ARROWS } from "../parts/dragging.js";

/**
 * @typedef {object} GestureHandlers
 * @property {() => boolean} draws whether a drag draws a line, and does not move the map
 * @property {() => number[]} probe where the decoded place is
 * @property {(at: number[]) => void} hover
 * @property {(at: number[]) => void} click
 * @property {(from: number[], to: number[], factor: number) => void} move takes what is at `from` to `to`, and zooms
 * @property {(line: number[][], done: boolean) => void} draw
 */

const [CLICK_SLACK, FINGER, STROKE_STEP, KEY_STEP] = [4, 22, 3, 12]; // pixels
const KEYS =
  "The arrow keys move the pointer, plus and minus zoom, Enter picks a point, and Space starts and ends a line.";
const MAX_CORNERS = 1500;
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

/** @param {number[]} a @param {number[]} b */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {number[][]} fingers */
const middle = (fingers) => [0, 1].map((j) => mean(fingers.map((at) => at[j])));

/** @param {HTMLCanvasElement} canvas @param {number[]} size @param {GestureHandlers} handlers */
function followPointers(canvas, size, handlers) {
  /** @type {Map<number, number[]>} */
  const fingers = new Map();
  /** @type {{kind: "move" | "draw" | "probe", start: number[], line: number[][], moved: boolean}} */
  let drag = { kind: "move", start: [0, 0], line: [], moved: false };
  /** @param {MouseEvent} event */
  const placeOf = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect();
    return [((clientX - box.left) / box.width) * size[0], ((clientY - box.top) / box.height) * size[1]];
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const at = placeOf(event);
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, at);
    const holdsProbe = event.pointerType === "touch" && apart(at, handlers.probe()) < FINGER; // a finger cannot hover
    const kind = handlers.draws() !== event.shiftKey ? "draw" : holdsProbe ? "probe" : "move";
    if (drag.line.length) handlers.draw([], false);
    drag = { kind: fingers.size > 1 ? "move" : kind, start: at, line: [at], moved: fingers.size > 1 };
  });
  canvas.addEventListener("pointermove", (event) => {
    const at = placeOf(event);
    if (!fingers.has(event.pointerId)) return handlers.hover(at);
    drag.moved ||= apart(at, drag.start) > CLICK_SLACK;
    if (!drag.moved) return;
    const before = [...fingers.values()];
    const after = [...fingers.set(event.pointerId, at).values()];
    if (drag.kind === "move") {
      const factor = after.length > 1 ? apart(after[0], after[1]) / apart(before[0], before[1]) : 1;
      return handlers.move(middle(before), middle(after), Number.isFinite(factor) && factor ? factor : 1);
    }
    handlers.hover(at);
    if (drag.kind !== "draw" || apart(at, drag.line[drag.line.length - 1]) < STROKE_STEP) return;
    drag.line = [...(drag.line.length < MAX_CORNERS ? drag.line : drag.line.filter((_, i) => i % 2 === 0)), at];
    handlers.draw(drag.line, false);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!fingers.has(event.pointerId)) return;
    if (!drag.moved) handlers.click(drag.start);
    else if (drag.kind === "draw") handlers.draw(drag.line, true);
  });
  canvas.addEventListener("lostpointercapture", (event) => {
    fingers.delete(event.pointerId);
    if (drag.kind === "draw") handlers.draw([], false);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1); // a trackpad's pinch has Ctrl
    handlers.move(placeOf(event), placeOf(event), Math.exp(-clamp(pixels, -400, 400) / 400));
  });
}

/** @param {HTMLCanvasElement} canvas @param {number[]} size @param {GestureHandlers} handlers */
function followKeys(canvas, size, handlers) {
  /** @type {number[][]} */
  let line = [];
  /** @param {number[]} at */
  const inside = (at) => at.map((value, j) => clamp(value, KEY_STEP, size[j] - KEY_STEP));
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [at, arrow] = [inside(handlers.probe()), ARROWS[event.key]];
    if (arrow) {
      const wanted = at.map((value, j) => value + arrow[j] * KEY_STEP * (event.shiftKey ? 4 : 1));
      if (!line.length) handlers.move(wanted, inside(wanted), 1); // at the edge it is the map that moves
      handlers.hover(inside(wanted));
      if (line.length) line.push(inside(wanted));
      handlers.draw(line, false);
    } else if (event.key === " ") {
      if (line.length) handlers.draw(line, true);
      line = line.length ? [] : [at];
    } else if (event.key === "Enter") handlers.click(at);
    else if (event.key in ZOOMS) handlers.move(at, at, ZOOMS[event.key]);
    else return;
    event.preventDefault();
  });
}

/** @param {HTMLCanvasElement} canvas @param {number[]} size in its own pixels @param {GestureHandlers} handlers */
export function followGestures(canvas, size, handlers) {
  followPointers(canvas, size, handlers);
  followKeys(canvas, size, handlers);
  canvas.tabIndex = 0;
  canvas.classList.add("draggable");
  canvas.setAttribute("role", "application");
  instruct(canvas, KEYS);
}
