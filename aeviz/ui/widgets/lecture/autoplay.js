// Show me: performs a scene's "Try this", step by step, until the visitor touches the scene.
import { borrowPad } from "../data/digit.js";
import { REDUCED_MOTION } from "../parts/theme.js";

/** @typedef {{do: "set" | "draw" | "press", what: string, to: any, seconds: number}} Step see aeviz/ui/lecture/slides.py */

const PAUSE = 0.35; // seconds between two steps

/**
 * @param {Step[]} steps @param {HTMLElement} stage @param {AbortSignal} signal
 * @param {() => SceneContext | undefined} current a step may rebuild the scene
 */
export async function perform(steps, stage, signal, current) {
  const pace = REDUCED_MOTION.matches ? 0 : 1000;
  /** @param {number} seconds @param {(fraction: number) => void} [draw] */
  const over = async (seconds, draw) => {
    const start = performance.now();
    for (let fraction = 0; fraction < 1 && !signal.aborted; ) {
      fraction = Math.min(1, (performance.now() - start + 1) / (pace * seconds));
      draw?.(fraction);
      await new Promise(requestAnimationFrame);
    }
  };
  const settled = async () => {
    do await over(0);
    while (stage.getAttribute("aria-busy") === "true" && !signal.aborted);
  };
  for (const [i, { what, to, seconds, do: action }] of steps.entries()) {
    if (action !== "press" || steps[i - 1]?.do !== "press") await settled(); // what is playing never settles
    if (signal.aborted) return;
    const cell = current()?.settings.cells.get(what);
    if (action === "press") {
      [...stage.querySelectorAll("button")].find((node) => node.textContent === what && !node.hidden)?.click();
      await over(seconds);
    } else if (action === "draw") {
      await over(seconds, (fraction) => borrowPad(firstPoints(to, fraction)));
    } else if (cell && "isNumeric" in cell) {
      const [from, round] = [cell.value, "isWhole" in cell && cell.isWhole ? Math.round : Number];
      await over(seconds, (fraction) => {
        /** @param {number} a @param {number} b */
        const at = (a, b) => (fraction < 1 ? round(a + (b - a) * fraction * fraction * (3 - 2 * fraction)) : b);
        cell.set(Array.isArray(from) ? from.map((value, i) => at(value, to[i] ?? value)) : at(from, to));
      });
    } else {
      if (what === "digit") borrowPad(to);
      else if (cell?.allows(to)) cell.set(to);
      await over(seconds);
    }
    await over(PAUSE);
  }
  await settled();
}

/** @param {number[][]} strokes @param {number} fraction of all their points */
function firstPoints(strokes, fraction) {
  let left = Math.ceil((fraction * strokes.flat().length) / 2);
  return strokes.flatMap((stroke) => {
    const part = stroke.slice(0, 2 * Math.max(0, left));
    left -= stroke.length / 2;
    return part.length ? [part] : [];
  });
}
