// One slider moves the matched latent of both models.
import { symbol } from "../data/axes.js";
import { hasStage } from "../data/catalog.js";
import { range, row, stack } from "../maths/arrays.js";
import { correlation } from "../maths/scores.js";
import { swing, traversal, withValue } from "../maths/traversal.js";
import { barAxis, bars, chart } from "../parts/chart.js";
import { buttons, rawSlider } from "../parts/controls.js";
import { across, down, el, onPhone } from "../parts/dom.js";
import { mosaic, overGhost } from "../parts/images.js";
import { centralImages, modelPair } from "../parts/pair.js";
import { picture, strip } from "../parts/picture.js";

const [REACH, STEPS, MOST_SLIDERS] = [2, 7, 5];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const { sides, pickers } = await modelPair(lesson);
  const { shape, data } = sides[1].summary;
  const count = Math.min(MOST_SLIDERS, sides[0].axes.length, sides[1].axes.filter(({ active }) => active).length || 1);
  const moves = lesson.numbers(
    "moves",
    range(count).map((slot) => (slot ? 0 : 1.5)),
    -REACH,
    REACH,
  );
  const held = lesson.choice("held", 0, range(count));
  const image = lesson.seed("Another image");
  const images = centralImages(sides[1]);
  /** @param {import("../parts/pair.js").Side} side @param {number[]} by */
  const moved = (side, by) =>
    side.stored(images[(image.cell.value * 97) % images.length]).map((value, slot) => value + (by[slot] ?? 0));

  const play = lesson.player("Play", 4, (t) => moves.set(withValue(moves.value, held.value, swing(t, REACH))));
  const sliders = range(count).map((slot) =>
    rawSlider(symbol(slot), { min: -REACH, max: REACH }, (value) => {
      play.stop();
      held.set(slot);
      moves.set(withValue(moves.value, slot, value));
    }),
  );
  const pictures = sides.map((side) => {
    const view = picture(side.title, [22, 11.3]);
    view.saves.gif = async (t) => {
      const both = await Promise.all(
        sides.map((each) => each.decode([moved(each, withValue(moves.value, held.value, swing(t, REACH)))])),
      );
      return mosaic(stack(both), shape, 2);
    };
    return view;
  });
  const strips = sides.map(() => strip("", [22, 23.5], STEPS));
  const links = sides.map(() => chart("", [14.5, 11.3], [8, 8]));
  await lesson.watch([moves, image.cell], async () => {
    for (const [slot, each] of sliders.entries()) each.show(moves.value[slot]);
    const both = await Promise.all(sides.map((side) => side.decode([moved(side, moves.value), moved(side, [])])));
    for (const [i, pixels] of both.entries()) {
      const [now, start] = [0, 1].map((n) => row(pixels, n, pixels.length / 2));
      pictures[i].draw(hasStage(sides[i].summary) ? overGhost(now, start, shape) : { pixels: now, shape });
    }
  });
  lesson.watchSlowly([held, moves, image.cell], async () => {
    for (const [i, side] of sides.entries()) {
      strips[i].rename(`Along ${symbol(held.value)}, ${side.summary.label}`);
      strips[i].tile(
        await side.decode(traversal(moves.value, held.value, STEPS, REACH).map((by) => moved(side, by))),
        shape,
        STEPS,
      );
    }
  });
  await lesson.watch([held], () => {
    for (const [i, side] of sides.entries()) {
      const known = data.factor_names.length > 0;
      const names = known ? data.factor_names : side.symbols;
      const r = correlation(
        [side.codes[held.value]],
        known ? side.atlas.factors : side.codes.slice(0, names.length),
      )[0].map(Math.abs);
      links[i].rename(`${symbol(held.value)} goes with`);
      links[i].draw({
        x: barAxis("", names.length, (k) => names[k]),
        y: { label: "", low: 0, high: 1 },
        series: [bars("|correlation|", r, side.colour)],
      });
    }
  });
  const controls = el(
    "div",
    { class: "latents", style: `--row:${Math.min(3.2, 12.6 / count)}` },
    ...sliders.map(({ node }) => node),
  );
  const [left, right] = pictures.map((view, i) => down(22, view.node, onPhone(3, strips[i].node)));
  const middle = down(
    30,
    across(...links.map(({ node }) => onPhone(2, node))),
    onPhone(1, controls),
    onPhone(4, buttons(play.node, image.node)),
    onPhone(4, across(...pickers)),
  );
  return [left, middle, right];
}
