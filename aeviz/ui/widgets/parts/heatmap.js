// A table of strengths from 0 to 1, as shaded cells.
import { descending, everyNth } from "../maths/arrays.js";
import { correlation } from "../maths/scores.js";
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
          const isWritten = width > 2 * smallText && height > smallText + 2 && strength >= 0.1;
          const number = fixed(strength).replace(/^0/, "").replace("1.00", "1");
          return [
            svg("rect", { x, y, width: 0.94 * width, height: 0.94 * height, rx: 2, fill }),
            isWritten && text(number, x + 0.47 * width, y + 0.47 * height, { fill: ink }),
          ];
        }),
      );
      const [rowStep, columnStep] = [Math.ceil(smallText / height), Math.ceil((1.5 * smallText) / width)];
      const look = { "text-anchor": "end", fill: colours.ink };
      const rowNames = rows.map((name, i) => text(name, left - 6, 8 + (i + 0.5) * height, look));
      const columnNames = columns.map((name, j) => text(name, left + (j + 0.47) * width, made.height - 14));
      const names = [...everyNth(rowNames, rowStep), ...everyNth(columnNames, columnStep)];
      const strongest = values.map((line, i) => {
        const order = descending(line.map(Math.abs)).filter((j) => columns[j] !== rows[i]);
        return `${rows[i]}: ${order
          .slice(0, 2)
          .map((j) => `${columns[j]} ${fixed(line[j])}`)
          .join(", ")}.`;
      });
      const table = () => [["", ...columns], ...values.map((line, i) => [rows[i], ...line])];
      made.fill([...cells, ...names], table, `The strongest of each row. ${strongest.join(" ")}`);
    },
  };
}

/**
 * What each latent tells of each factor or, where no factors are known, how the latents correlate.
 * @param {ReturnType<typeof heatMap>} map @param {Side} side @param {Float32Array[]} codes @param {number[][]} fractions
 */
export function drawLatents(map, { summary, slots, symbols }, codes, fractions) {
  const [names, shown] = [summary.data.factor_names, slots.map((slot) => codes[slot])];
  const told = fractions.map((line) => slots.map((slot) => line[slot]));
  map.draw(names.length ? names : symbols, symbols, names.length ? told : correlation(shown, shown));
}
