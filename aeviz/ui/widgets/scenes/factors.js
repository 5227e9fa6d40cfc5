import { magnitude } from "../maths/arrays.js";
import { drawFactors } from "../maths/stage.js";
import { withValue } from "../maths/traversal.js";
import { can, loadStage } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { headingOf, modelPair } from "../models/pair.js";
import { barAxis, bars, chart } from "../parts/chart.js";
import { integers, slider } from "../parts/controls.js";
import { counted, div, down, el, onPhone, symbolOf } from "../parts/dom.js";
import { factorSliders } from "../parts/factors.js";
import { drawLatents, heatMap } from "../parts/heatmap.js";
import { picture } from "../parts/picture.js";

const [LEAST_LIT, REACH] = [0.25, 2.5]; // in standard deviations of a latent
const LIT_FRACTION = 0.4; // of the longest bar

/** What the factor in hand does to each code, with the others as they are. @param {SceneContext} context @param {Side[]} sides */
async function fromFactors(context, sides) {
  const loading = Promise.all(sides.map(({ summary }) => loadModel(summary)));
  const [stage, models] = await Promise.all([loadStage(sides[1].summary), loading]);
  const factors = factorSliders(context, stage);
  const spans = stage.factors.map(({ low, high }) => high - low);
  const away = factors.values().map((value, k) => Math.abs(value - factors.middle[k]) / spans[k]);
  const held = context.settings.choice("cause", away.indexOf(Math.max(...away)), [...away.keys()]);
  for (const [k, cell] of factors.cells.entries()) cell.listen(() => held.set(k));
  const image = () => drawFactors(stage, factors.values());
  const codes = async () => {
    const rest = drawFactors(stage, withValue(factors.values(), held.value, factors.middle[held.value]));
    const both = [image(), rest];
    const pairs = await Promise.all(models.map(({ background }) => Promise.all(both.map((x) => background.encode(x)))));
    return pairs.map(([now, before]) => now.map((value, latent) => value - before[latent]));
  };
  return { ...factors, image, codes, title: "Drawn from its causes", cause: () => stage.factors[held.value].name };
}

/** @param {SceneContext} context @param {Side[]} sides */
function fromTestImages(context, sides) {
  const index = context.settings.number("index", 0, integers(0, Math.min(199, sides[1].codes[0].length - 1)));
  return {
    cells: [index],
    nodes: [slider(`Test ${sides[1].summary.noun}`, index)],
    image: () => sides[1].decode([sides[1].stored(index.value)]),
    codes: async () => sides.map(({ previewCodes }) => previewCodes.latents.map((column) => column[index.value])),
    title: "Its reconstruction",
    cause: () => "",
  };
}

/** @param {Side} side */
function heatMapOf(side) {
  const title = `${side.heading}: ${side.summary.data.factor_names.length ? "information" : "correlation"}`;
  const map = heatMap(title, [26, 11.3], [9.5, 9], side.colour);
  drawLatents(map, side, side.codes, side.fractions());
  return map.node;
}

/** @param {SceneContext} context */
export default async function (context) {
  const { sides, pickers, lacking } = await modelPair(context);
  const more = context.more("Every pair, and other models");
  const source = can("draw")(sides[1].summary) ? await fromFactors(context, sides) : fromTestImages(context, sides);
  const image = picture(source.title, [20, 23.5], [Math.min(20, 27.5 - 3.2 * source.nodes.length), 6.5]);
  image.node.classList.add("centred");
  const columns = sides.map((side, i) => {
    const [view, said] = [chart("", [26, 11.3], [more ? 9 : 22, 7.5]), symbolOf(side.role, el("b"))];
    view.node.classList.add("bare");
    const details = more ? [heatMapOf(side), pickers[i]] : [];
    const node = div("half", headingOf(side), view.node, el("p", { class: "changes" }, said), ...details);
    return { side, view, said, node };
  });
  await context.watch(source.cells, async () => image.show(await source.image(), sides[1].kind));
  await context.watchSlowly(source.cells, async () => {
    const [codes, cause] = [await source.codes(), source.cause()];
    for (const [i, { side, view, said }] of columns.entries()) {
      const axes = side.slots.map((slot) => side.axes[slot]);
      const z = axes.map(({ latent, scale }, place) => [place + 1, codes[i][latent] / Math.abs(scale)]);
      const longest = magnitude(z.map(([, value]) => value));
      const lit = z.filter(([, value]) => !cause || (longest > LEAST_LIT && Math.abs(value) > LIT_FRACTION * longest));
      const measure = cause ? `change with ${cause}` : "code";
      said.textContent = cause && `${cause}: ${lit.length ? counted(lit.length, "latent") : "no change"}`;
      context.live({ cause, [i ? "right" : "left"]: cause && lit.length });
      view.rename(`${side.heading}: ${measure}`, "");
      view.draw({
        x: barAxis("", z.length, (place) => side.symbols[place]),
        y: { label: "", low: -REACH, high: REACH },
        series: [bars(measure, side.colour, z, { dashed: true }), bars("lit", side.colour, lit)],
        table: [["latent", measure], ...axes.map(({ latent }) => [`z${latent + 1}`, codes[i][latent]])],
      });
    }
  });
  const sliders = div("latents", ...source.nodes);
  return [lacking ?? columns[0].node, onPhone(1, down(20, image.node, sliders)), columns[1].node];
}
