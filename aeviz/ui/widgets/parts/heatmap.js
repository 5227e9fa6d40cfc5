// A table of strengths from 0 to 1, as shaded cells.
import { drawing, text } from "./chart.js";
import { fixed, svg } from "./dom.js";
import { between, colours, smallText } from "./theme.js";

/** @param {string} title @param {Size} across @param {Size} tall @param {string} [colour] */
export function heatMap(title, across, tall, colour = colours.code) {
  const made = drawing(title, across, tall);
  return {
    ...made,
    /** @param {string[]} rows @param {string[]} columns @param {number[][]} values whose size is what is shaded */
    draw(rows, columns, values) {
      const left = 14 + 0.58 * smallText * Math.max(1, ...rows.map((name) => name.length));
      const [width, height] = [(made.width - left - 8) / columns.length, (made.height - 34) / rows.length];
      const cells = values.flatMap((line, i) =>
        line.flatMap((value, j) => {
          const [x, y, strength] = [left + j * width, 8 + i * height, Math.min(1, Math.abs(value))];
          const fill = between(colours.paper, colour, strength ** 0.8);
          const ink = strength > 0.5 ? colours.card : colours.ink;
          return [
            svg("rect", { x, y, width: 0.94 * width, height: 0.94 * height, rx: 2, fill }),
            width > 2 * smallText &&
              height > smallText + 2 &&
              strength >= 0.1 &&
              text(fixed(strength).replace(/^0/, "").replace("1.00", "1"), x + 0.47 * width, y + 0.47 * height, {
                fill: ink,
              }),
          ];
        }),
      );
      made.fill(
        [
          ...cells,
          ...rows.map(
            (name, i) =>
              i % Math.ceil(smallText / height) === 0 &&
              text(name, left - 6, 8 + (i + 0.5) * height, { "text-anchor": "end", fill: colours.ink }),
          ),
          ...columns.map(
            (name, j) =>
              j % Math.ceil((1.5 * smallText) / width) === 0 && text(name, left + (j + 0.47) * width, made.height - 14),
          ),
        ],
        () => [["", ...columns], ...values.map((line, i) => [rows[i], ...line])],
      );
    },
  };
}
