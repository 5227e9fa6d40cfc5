// The charts of a screening: how the scores are spread, and with labels the ROC curve.
import { everyNth, extent, histogram } from "../maths/arrays.js";
import { chart, dots, line } from "../parts/chart.js";
import { note } from "../parts/controls.js";
import { div, fixed, percent } from "../parts/dom.js";
import { colours } from "../parts/theme.js";
import { rocOf } from "./screening.js";

/** @typedef {import("./screening.js").Screening} Screening */
/** Whether a point is truly odd, if there are labels. @typedef {((point: number) => boolean | undefined) | undefined} Truth */

const [BINS, MAX_CORNERS] = [36, 500];

/** @param {Size} width @param {Size} height */
export function scoreChart(width, height) {
  const view = chart("Scores", width, height);
  view.node.classList.add("bare");
  return {
    node: view.node,
    /** @param {Screening} screening @param {number} threshold @param {Truth} isOdd */
    draw({ scores, order, normal }, threshold, isOdd) {
      const all = Float32Array.from(order, (point) => scores[point]);
      const having = (/** @type {boolean} */ truth) => all.filter((_, n) => isOdd?.(order[n]) === truth);
      /** @type {[string, string, Float32Array][]} */
      const groups = isOdd
        ? [
            ["truly normal", colours.classes[0], having(false)],
            ["truly odd", colours.gap, having(true)],
          ]
        : [["scored", colours.classes[0], all]];
      // A few huge scores would squeeze the rest into one bin, so they are counted in the last.
      const [[low], usual] = [extent([normal[0], all[all.length - 1]]), normal[normal.length - 1]];
      const high = Math.max(usual + 0.2 * (usual - low), Math.min(all[0], usual + 2 * (usual - low))) + 1e-6;
      const half = (high - low) / BINS / 2;
      /** @param {Float32Array} values */
      const outline = (values) => {
        const counted = histogram(
          values.map((value) => Math.min(value, high - half)),
          low,
          high,
          BINS,
        );
        return counted.flatMap(([at, part]) => [at - half, at + half].map((edge) => [edge, 100 * part]));
      };
      const series = [
        line("fitted on", colours.quiet, outline(normal), { keyed: true, dashed: true }),
        ...groups.flatMap(([name, colour, values]) =>
          values.length ? [line(name, colour, outline(values), { keyed: true })] : [],
        ),
      ];
      view.draw({
        x: { label: all[0] > high ? "score (the last bin holds all that are higher)" : "score", low, high },
        y: {
          label: "% of each",
          low: 0,
          high: 1.1 * extent(series.flatMap(({ points }) => points.map(([, y]) => y)))[1],
        },
        series,
        rules: threshold <= high ? [{ x: threshold, label: "flagged" }] : [],
      });
    },
  };
}

/** Normal data follow the diagonal. @param {Screening} screening @param {{value: number, options: number[]}} rate @returns {import("../parts/chart.js").Plot} */
function flaggedByRate({ scores, thresholds }, { value, options }) {
  const above = (/** @type {number} */ threshold) => scores.filter((score) => score > threshold).length / scores.length;
  const points = options.map((rate, i) => [100 * rate, 100 * above(thresholds[i])]);
  const [asked, flagged] = points[points.length - 1];
  const diagonal = [0, asked].map((at) => [at, at]);
  return {
    x: { label: "false alarms asked for, %", low: 0, high: asked },
    y: { label: "flagged, %", low: 0, high: Math.max(asked, flagged) },
    series: [
      line("if all were normal", colours.quiet, diagonal, { dashed: true, keyed: true }),
      line("flagged", colours.classes[0], points),
      dots("this threshold", colours.gap, [points[options.indexOf(value)]]),
    ],
  };
}

/** Without labels it shows how many are flagged at each rate. @param {Size} width @param {Size} height */
export function rocChart(width, height) {
  const [view, told] = [chart("ROC", width, height), note()];
  return {
    node: div("roc", view.node, told),
    /** @param {Screening} screening @param {Int32Array} flagged @param {Truth} isOdd @param {{value: number, options: number[]}} rate */
    draw(screening, flagged, isOdd, rate) {
      const roc = isOdd && rocOf(screening, isOdd);
      if (!isOdd || !roc?.normal || !roc.odd) {
        view.rename("Flagged at each rate");
        view.remark("");
        view.draw(flaggedByRate(screening, rate));
        told.textContent = "With labels for normal and odd, ROC and precision show here.";
        return;
      }
      view.rename("ROC");
      const [right, wrong] = [true, false].map((truth) => flagged.filter((point) => isOdd(point) === truth).length);
      const corners = [...everyNth(roc.curve, Math.ceil(roc.curve.length / MAX_CORNERS)), [1, 1]];
      const inPercent = (/** @type {number[][]} */ points) => points.map((point) => point.map((part) => 100 * part));
      view.remark(`AUC ${fixed(roc.auc, 3)}`);
      view.draw({
        x: { label: "false alarms, %", low: 0, high: 100 },
        y: { label: "found, %", low: 0, high: 100 },
        series: [
          line(
            "chance",
            colours.quiet,
            [
              [0, 0],
              [100, 100],
            ],
            { dashed: true },
          ),
          line("ROC", colours.classes[0], inPercent(corners)),
          dots("this threshold", colours.gap, inPercent([[wrong / roc.normal, right / roc.odd]])),
        ],
      });
      const precision = right + wrong ? `Precision ${percent(right / (right + wrong))}, ` : "";
      told.textContent = `${precision}${percent(right / roc.odd)} found, ${percent(wrong / roc.normal, 1)} false alarms`;
    },
  };
}
