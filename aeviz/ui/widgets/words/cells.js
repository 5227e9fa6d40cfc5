// A vector as a block of small squares.
import { describe } from "../parts/alternatives.js";
import { contextOf, el } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { between, colours, pixelsOf, sharpness } from "../parts/theme.js";

/** @param {string} title @param {Size} width @param {Size} height @param {"data" | "code" | "decoder"} role */
export function cellBlock(title, width, height, role) {
  const [wide, high] = [width, height].map((side) => Math.round(pixelsOf(side) * sharpness()));
  const canvas = el("canvas", { role: "img", class: "plane", width: wide, height: high });
  return {
    ...figure(title, width, canvas, { png: () => canvas }),
    /** @param {ArrayLike<number>} shades from 0 to 1 @param {string} words for a screen reader @param {number} swell of a square at 1, where few are lit */
    show(shades, words, swell = 0) {
      const across = Math.ceil(Math.sqrt((shades.length * wide) / high));
      const [dx, dy, ctx] = [wide / across, high / Math.ceil(shades.length / across), contextOf(canvas)];
      Object.assign(ctx, { fillStyle: colours.card }).fillRect(0, 0, wide, high);
      const order = Array.from(shades, (_, i) => i).sort((a, b) => shades[a] - shades[b]);
      for (const i of order) {
        const inset = 0.08 - swell * shades[i];
        ctx.fillStyle = between(colours.card, colours[role], 0.07 + 0.93 * shades[i]);
        const [x, y] = [(i % across) + inset, Math.floor(i / across) + inset];
        ctx.fillRect(x * dx, y * dy, (1 - 2 * inset) * dx, (1 - 2 * inset) * dy);
      }
      describe(canvas, words);
    },
  };
}
