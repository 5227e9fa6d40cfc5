// 10,000 numbers with three causes, beside 10,000 numbers with none.
import { yieldToInput } from "../data/pacing.js";
import { stored } from "../data/server.js";
import { clamp, linspace, stack } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { drawFactors } from "../maths/stage.js";
import { withValue } from "../maths/traversal.js";
import { describe, instruct } from "../parts/alternatives.js";
import { buttons, choice } from "../parts/controls.js";
import { across, down, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { followArrows, followPointer } from "../parts/dragging.js";
import { factorSliders } from "../parts/factors.js";
import { digitInput } from "../parts/input.js";
import { picture, strip } from "../parts/picture.js";

const STEPS = 8;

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

  const moved = picture("10,000 pixels, 3 causes", [more ? 24.5 : 28, 16]);
  /** @param {number[]} at */
  const moveTo = ([right, below]) => {
    for (const [k, offset] of [right - 0.5, 0.5 - below].entries()) {
      factors.cells[k].set(clamp(offset * stage.side, stage.factors[k].low, stage.factors[k].high));
    }
  };
  const place = () => [0.5 + factors.cells[0].value / stage.side, 0.5 - factors.cells[1].value / stage.side];
  followPointer(moved.canvas, moveTo);
  followArrows(moved.canvas, place, moveTo);
  instruct(moved.canvas, "Drag the digit, or move it with the arrow keys.");
  const stamped = async () => {
    const x = await input.pixels();
    const zoom = stage.zoom * Math.sqrt(stage.stamps[0].length / x.length);
    return own.value ? { ...stage, zoom, stamps: [x] } : stage;
  };
  const causes = [own, input.cell, ...factors.cells];
  await context.watch(causes, async () => {
    const [right, up, turn] = factors.values().map((value) => fixed(value, 0));
    moved.show(drawFactors(await stamped(), factors.values()), shape);
    describe(
      moved.canvas,
      `${own.value ? "Your digit" : "A 3"}, moved ${right} pixels across and ${up} up, and turned by ${turn}°.`,
    );
    context.value("code", `(${right}, ${up}, ${turn})`);
    context.live({ across: right, up, turn });
  });
  const sweeps = stage.factors.map(({ name }) => strip(`Only ${name} changes`, [46, 23.5], STEPS));
  context.watchSlowly(more ? [] : causes, async () => {
    const [drawn, values] = [await stamped(), factors.values()];
    for (const [k, { low, high }] of stage.factors.entries()) {
      const images = [];
      for (const value of linspace(low, high, STEPS)) {
        await yieldToInput(); // all of them take more than a frame
        images.push(drawFactors(drawn, withValue(values, k, value)));
      }
      sweeps[k].tile(stack(images), shape);
      sweeps[k].node.classList.add("bare");
    }
  });

  const seed = context.seed("Draw random pixels again");
  const noise = picture("10,000 random pixels", [24.5, 16]);
  context.watch([seed.cell], () => {
    const random = new Random(seed.cell.value);
    const pixels = new Float32Array(stage.side ** 2).map(() => random.uniform());
    noise.show(pixels, shape);
  });
  const which = choice("Digit", own, ["Stock 3", "Mine"]);
  const sliders = factors.nodes.map((node) => symbolOf("code", node));
  if (!more) return [symbolOf("data", moved.node), down(46, ...sliders.flatMap((node, k) => [node, sweeps[k].node]))];
  return [
    onPhone(1, down(14, which, input.node)),
    down(24.5, symbolOf("data", moved.node), across(...sliders)),
    onPhone(2, down(24.5, noise.node, buttons(seed.node))),
  ];
}
