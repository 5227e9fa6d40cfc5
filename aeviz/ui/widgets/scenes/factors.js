// Drag a true factor and watch both codes. Where no factors can be dragged, step through the test images.
import { toSliders } from "../data/axes.js";
import { hasStage, loadStage } from "../data/catalog.js";
import { loadModel } from "../data/model.js";
import { correlation } from "../maths/scores.js";
import { drawFactors } from "../maths/stage.js";
import { barAxis, bars, chart } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { down, onPhone } from "../parts/dom.js";
import { factorSliders } from "../parts/factors.js";
import { heatMap } from "../parts/heatmap.js";
import { modelPair } from "../parts/pair.js";
import { picture } from "../parts/picture.js";

/** @typedef {import("../parts/pair.js").Side} Side */
/** @typedef {import("../shell/lesson.js").Lesson} Lesson */

const LIT_FROM = 0.25;

/** Each code's change from that of the image with every factor at its middle. @param {Lesson} lesson @param {Side[]} sides */
async function fromFactors(lesson, sides) {
  const [stage, models] = await Promise.all([
    loadStage(sides[1].summary),
    Promise.all(sides.map(({ summary }) => loadModel(summary))),
  ]);
  const factors = factorSliders(lesson, stage, { x: 4.8 });
  /** @param {Float32Array} x */
  const encoded = (x) => Promise.all(sides.map(async ({ axes }, i) => toSliders(axes, await models[i].encode(x))));
  const rest = await encoded(drawFactors(stage, factors.middle));
  const look = async () => {
    const x = drawFactors(stage, factors.values());
    return { x, codes: (await encoded(x)).map((z, i) => z.map((value, slot) => value - rest[i][slot])) };
  };
  return { ...factors, look, title: "Drawn from the factors", measure: "change in the code" };
}

/** @param {Lesson} lesson @param {Side[]} sides */
function fromTestImages(lesson, sides) {
  const scale = { min: 0, max: Math.min(199, sides[1].codes[0].length - 1), step: 1, format: String };
  const index = lesson.number("index", 0, scale);
  const look = async () => ({
    x: await sides[1].decode([sides[1].stored(index.value)]),
    codes: sides.map((side) => side.stored(index.value)),
  });
  return {
    cells: [index],
    nodes: [slider("Test image", index, scale)],
    look,
    title: "Its reconstruction",
    measure: "code",
  };
}

/** @param {Lesson} lesson */
export default async function (lesson) {
  const { sides, pickers } = await modelPair(lesson);
  const { shape, data } = sides[1].summary;
  const source = hasStage(sides[1].summary) ? await fromFactors(lesson, sides) : fromTestImages(lesson, sides);
  const image = picture(source.title, [20, 23.5], [source.nodes.length > 4 ? 10 : 13.5, 7]);
  const codes = sides.map((side) => chart(side.title, [27, 11.3], [12, 9]));
  await lesson.watch(source.cells, async () => {
    const seen = await source.look();
    image.show(seen.x, shape);
    for (const [i, { slots, symbols, colour }] of sides.entries()) {
      const z = slots.map((slot) => seen.codes[i][slot]);
      codes[i].remark(`${z.filter((value) => Math.abs(value) > LIT_FROM).length} lit`);
      codes[i].draw({
        x: barAxis("", z.length, (slot) => symbols[slot]),
        y: { label: source.measure, low: -2.5, high: 2.5 },
        series: [
          { ...bars(source.measure, z, colour), dashed: true },
          bars(
            "lit",
            z.map((value) => (Math.abs(value) > LIT_FROM ? value : 0)),
            colour,
          ),
        ],
      });
    }
  });
  const [left, right] = sides.map((side, i) => {
    const known = data.factor_names.length > 0;
    const map = heatMap(
      known ? "What each latent tells of each factor" : "Correlation of the codes",
      [27, 23.5],
      [9.4, 10],
      side.colour,
    );
    const shown = side.slots.map((slot) => side.codes[slot]);
    map.draw(
      known ? data.factor_names : side.symbols,
      side.symbols,
      known ? side.shares().map((line) => line.slice(0, shown.length)) : correlation(shown, shown),
    );
    return down(27, codes[i].node, onPhone(3, map.node), onPhone(4, pickers[i]));
  });
  return [left, down(20, onPhone(-1, image.node), ...source.nodes.map((node) => onPhone(1, node))), right];
}
