// 10,000 numbers with three causes, beside 10,000 numbers with none.
import { stored } from "../data/server.js";
import { clamp } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { drawFactors } from "../maths/stage.js";
import { buttons, choice } from "../parts/controls.js";
import { beside, down, listed, onPhone, symbolOf } from "../parts/dom.js";
import { followPointer } from "../parts/dragging.js";
import { factorSliders } from "../parts/factors.js";
import { digitInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";

/** @param {SceneContext} context */
export default async function (context) {
  /** @type {import("../maths/stage.js").Stage} */
  const stage = await stored(`stages/${context.given.data}.json`);
  const shape = [1, stage.side, stage.side];
  const factors = factorSliders(context, stage);
  const own = context.settings.flag("own");
  const more = context.more("Random pixels, and your digit");
  const input = digitInput(context, 14, "Your digit, prepared");
  input.cell.listen(() => own.set(true), context.signal);

  const moved = picture("10,000 pixels, 3 causes", [28, 16]);
  followPointer(moved.canvas, ([right, below]) => {
    for (const [k, offset] of [right - 0.5, 0.5 - below].entries()) {
      factors.cells[k].set(clamp(offset * stage.side, stage.factors[k].low, stage.factors[k].high));
    }
  });
  await context.watch([own, input.cell, ...factors.cells], async () => {
    context.value("code", `(${listed(factors.values(), 0)})`);
    const x = await input.pixels();
    const zoom = stage.zoom * Math.sqrt(stage.stamps[0].length / x.length);
    moved.show(drawFactors(own.value ? { ...stage, zoom, stamps: [x] } : stage, factors.values()), shape);
  });

  const seed = context.seed("Draw random pixels again");
  const noise = picture("10,000 random pixels", [15, 16]);
  context.watch([seed.cell], () => {
    const random = new Random(seed.cell.value);
    const pixels = new Float32Array(stage.side ** 2).map(() => random.uniform());
    noise.show(pixels, shape);
  });
  const which = choice("Digit", own, ["Stock 3", "Mine"]);
  const sliders = factors.nodes.map((node) => symbolOf("code", node));
  if (!more) return [symbolOf("data", moved.node), beside(30, ...sliders)];
  return [
    onPhone(1, down(14, which, input.node)),
    symbolOf("data", moved.node),
    down(15, ...sliders),
    onPhone(2, down(15, noise.node, buttons(seed.node))),
  ];
}
