// Drag a true factor and watch both codes. Where no factors can be dragged, step through the test images.
import { correlation } from "../maths/scores.js";
import { drawFactors } from "../maths/stage.js";
import { withValue } from "../maths/traversal.js";
import { can, loadStage } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { headingOf, modelPair } from "../models/pair.js";
import { barAxis, bars, chart } from "../parts/chart.js";
import { slider } from "../parts/controls.js";
import { counted, down, el, onPhone, symbolOf } from "../parts/dom.js";
import { factorSliders } from "../parts/factors.js";
import { heatMap } from "../parts/heatmap.js";
import { picture } from "../parts/picture.js";

const [LIT_FROM, REACH] = [0.25, 2.5]; // in standard deviations of a latent

/** What the factor in hand does to each code, with the others as they are. @param {SceneContext} context @param {Side[]} sides */
async function fromFactors(context, sides) {
  const [stage, models] = await Promise.all([
    loadStage(sides[1].summary),
    Promise.all(sides.map(({ summary }) => loadModel(summary))),
  ]);
  const factors = factorSliders(context, stage);
  const away = factors
    .values()
    .map((value, k) => Math.abs(value - factors.middle[k]) / (stage.factors[k].high - stage.factors[k].low));
  const held = context.settings.choice("cause", away.indexOf(Math.max(...away)), [...away.keys()]);
  for (const [k, cell] of factors.cells.entries()) cell.listen(() => held.set(k));
  const image = () => drawFactors(stage, factors.values());
  const codes = async () => {
    const [x, rest] = [
      image(),
      drawFactors(stage, withValue(factors.values(), held.value, factors.middle[held.value])),
    ];
    const pairs = await Promise.all(
      models.map(({ background }) => Promise.all([background.encode(x), background.encode(rest)])),
    );
    return pairs.map(([now, before]) => now.map((value, latent) => value - before[latent]));
  };
  return { ...factors, image, codes, title: "Drawn from its causes", cause: () => stage.factors[held.value].name };
}

/** @param {SceneContext} context @param {Side[]} sides */
function fromTestImages(context, sides) {
  const scale = { min: 0, max: Math.min(199, sides[1].codes[0].length - 1), step: 1, format: String };
  const index = context.settings.number("index", 0, scale);
  return {
    cells: [index],
    nodes: [slider("Test image", index)],
    image: () => sides[1].decode([sides[1].stored(index.value)]),
    codes: async () => sides.map(({ previewCodes }) => previewCodes.latents.map((column) => column[index.value])),
    title: "Its reconstruction",
    cause: () => "",
  };
}

/** @param {Side} side */
function heatMapOf(side) {
  const { factor_names: names } = side.summary.data;
  const map = heatMap(
    `${side.heading}: ${names.length ? "information" : "correlation"}`,
    [26, 11.3],
    [9.5, 9],
    side.colour,
  );
  const shown = side.slots.map((slot) => side.codes[slot]);
  const fractions = side.fractions().map((line) => side.slots.map((slot) => line[slot]));
  map.draw(names.length ? names : side.symbols, side.symbols, names.length ? fractions : correlation(shown, shown));
  return map.node;
}

/** @param {SceneContext} context */
export default async function (context) {
  const { sides, pickers } = await modelPair(context);
  const more = context.more("Every pair, and other models");
  const source = can("draw")(sides[1].summary) ? await fromFactors(context, sides) : fromTestImages(context, sides);
  const image = picture(source.title, [20, 23.5], [source.nodes.length > 4 ? 11.5 : 14, 6.5]);
  image.node.classList.add("centred");
  const columns = sides.map((side, i) => {
    const [view, said] = [chart("", [26, 11.3], [more ? 9 : 22, 7.5]), symbolOf(side.role, el("b"))];
    view.node.classList.add("bare");
    const node = el(
      "div",
      { class: "half" },
      headingOf(side),
      view.node,
      el("p", { class: "changes" }, said),
      ...(more ? [heatMapOf(side), pickers[i]] : []),
    );
    return { side, view, said, node };
  });
  await context.watch(source.cells, async () => image.show(await source.image(), sides[1].summary.shape));
  await context.watchSlowly(source.cells, async () => {
    const [codes, cause] = [await source.codes(), source.cause()];
    for (const [i, { side, view, said }] of columns.entries()) {
      const z = side.slots.map((slot) => codes[i][side.axes[slot].latent] / Math.abs(side.axes[slot].scale));
      const lit = z.map((value) => (Math.abs(value) > LIT_FROM ? value : 0));
      const measure = cause ? `change with ${cause}` : "code";
      said.textContent = cause ? `${cause} moves ${counted(lit.filter(Boolean).length, "latent")}` : "";
      view.rename(`${side.heading}: ${measure}`, "");
      view.draw({
        x: barAxis("", z.length, (place) => side.symbols[place]),
        y: { label: "", low: -REACH, high: REACH },
        series: [{ ...bars(measure, z, side.colour), dashed: true }, bars("lit", lit, side.colour)],
        table: [
          ["latent", measure],
          ...side.slots.map((slot, place) => [
            `z${side.axes[slot].latent + 1}`,
            z[place] * Math.abs(side.axes[slot].scale),
          ]),
        ],
      });
    }
  });
  const sliders = el("div", { class: "latents" }, ...source.nodes);
  return [columns[0].node, onPhone(1, down(20, image.node, sliders)), columns[1].node];
}
