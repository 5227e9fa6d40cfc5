// Where an example is odd: a heat map on a picture, the columns of a row, the stretch of a signal.
import { descending, extent, range, sum } from "../maths/arrays.js";
import { bars, chart, line } from "../parts/chart.js";
import { el, percent } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { picture } from "../parts/picture.js";
import { between, channelsOf, colours, units } from "../parts/theme.js";

/**
 * `show` takes the example, what was expected of it and what each of its numbers adds to the score, and says where in words.
 * @typedef {(title: string, size: Size[], kind: any) => {node: HTMLElement, show: (x: Float32Array, expected: Float32Array, where: Float32Array) => string}} Explainer
 */

const [HEAT, HEAT_LEVELS] = ["#ff2d1a", 6];
const [LINE_HEIGHT, DIMMED, HOT_FROM] = [1.6, 0.7, 0.3]; // units; of a picture's brightness; of the greatest part

/** Each part as a fraction of the greatest. @param {Float32Array} where */
const heatOf = (where) => {
  const most = extent(where)[1];
  return where.map((part) => (most > 0 ? Math.max(0, part) / most : 0));
};

/** @type {Explainer} */
function onPicture(title, [width, height], { shape: [channels, tall, wide] }) {
  const [view, area, hot] = [picture(title, width, height), tall * wide, channelsOf(HEAT)];
  return {
    node: view.node,
    show(x, _, where) {
      const summed = new Float32Array(area);
      for (const [i, part] of where.entries()) summed[i % area] += part;
      const heat = heatOf(summed);
      const pixels = new Float32Array(3 * area).map((_, i) => {
        const under = DIMMED * x[channels === 3 ? i : i % area];
        return under + heat[i % area] * (hot[Math.floor(i / area)] / 255 - under);
      });
      view.show(pixels, [3, tall, wide]);
      const peak = heat.indexOf(1);
      return peak < 0 ? "" : `It is oddest around row ${Math.floor(peak / wide)}, column ${peak % wide} of its pixels.`;
    },
  };
}

/** @type {Explainer} */
function byColumn(title, [width, height], kind) {
  const head = el("tr", {}, ...["column", "is", "expected", "adds"].map((text) => el("th", { scope: "col" }, text)));
  const body = el("tbody");
  const made = figure(title, width, el("table", { class: "reasons" }, el("thead", {}, head), body), {});
  return {
    node: made.node,
    show(x, expected, where) {
      const [order, total] = [descending(where), sum(where) || 1];
      /** @param {number} j */
      const lineOf = (j) =>
        el(
          "tr",
          {},
          el("th", { scope: "row", title: kind.nameOf(j) }, kind.nameOf(j)),
          ...[x, expected].map((values) => el("td", {}, kind.text(values[j], j))),
          el("td", { style: `--part:${percent(Math.max(0, where[j]) / total)}` }, percent(where[j] / total)),
        );
      body.replaceChildren(...order.slice(0, Math.floor(units(height) / LINE_HEIGHT) - 1).map(lineOf));
      const cellsOf = (/** @type {number} */ j) => [
        kind.nameOf(j),
        kind.text(x[j], j),
        kind.text(expected[j], j),
        where[j],
      ];
      made.saves.csv = () => [["column", "is", "expected", "adds"], ...order.map(cellsOf)];
      return `${kind.nameOf(order[0])} adds the most to its score.`;
    },
  };
}

/** @type {Explainer} */
function alongSignal(title, [width, height], kind) {
  const view = chart(title, width, height);
  /** @param {Float32Array} values */
  const pointsOf = (values) => range(kind.size).flatMap((j) => (Number.isNaN(values[j]) ? [] : [[j, values[j]]]));
  return {
    node: view.node,
    show(x, expected, where) {
      const [heat, [low, high]] = [heatOf(where), kind.spanOf([x, expected])];
      const curves = [
        line("expected", colours.decoder, pointsOf(expected), { keyed: true, dashed: true }),
        line("signal", colours.classes[0], pointsOf(x), { keyed: true }),
      ];
      // A bar starts at 0, so two of them cover a sample from the top of the chart to the bottom.
      const bands = range(HEAT_LEVELS).map((level) => {
        const samples = range(kind.size).filter((j) => Math.round(HEAT_LEVELS * heat[j]) === level + 1);
        const points = samples.flatMap((j) => [Math.min(0, low), Math.max(0, high)].map((end) => [j, end]));
        return bars("odd", between(colours.card, HEAT, (0.5 * (level + 1)) / HEAT_LEVELS), points, { size: 1 });
      });
      view.draw({
        x: { label: "sample", low: 0, high: kind.size - 1 },
        y: { label: "", low, high },
        series: [...bands, ...curves],
        table: [
          ["sample", "signal", "expected", "adds"],
          ...range(kind.size).map((j) => [j, x[j], expected[j], where[j]]),
        ],
      });
      let [first, last] = [heat.indexOf(1), heat.indexOf(1)];
      while (heat[first - 1] >= HOT_FROM) first--;
      while (heat[last + 1] >= HOT_FROM) last++;
      return first < 0
        ? ""
        : `It is oddest ${first < last ? `from sample ${first} to ${last}` : `at sample ${first}`}.`;
    },
  };
}

export const EXPLAINERS = { image: onPicture, table: byColumn, signal: alongSignal, vector: byColumn };
