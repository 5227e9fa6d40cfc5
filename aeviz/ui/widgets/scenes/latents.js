// One slider moves the matched latent of both models, and each side says what that changes.
import { clamp, linspace, range, stack } from "../maths/arrays.js";
import { swing, withValue } from "../maths/traversal.js";
import { byNumber, symbol, valueAt } from "../models/axes.js";
import { can } from "../models/catalog.js";
import { centralImages, headingOf, modelPair } from "../models/pair.js";
import { buttons, choice, rawSlider } from "../parts/controls.js";
import { beside, counted, div, el, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { mosaic, overGhost } from "../parts/images.js";
import { picture, strip } from "../parts/picture.js";

const [STEPS, MAX_SLIDERS, SECONDS_EACH] = [7, 5, 4];

/** @param {SceneContext} context */
export default async function (context) {
  const { sides, pickers } = await modelPair(context);
  const { shape, noun } = sides[1].summary;
  const count = Math.min(MAX_SLIDERS, sides[0].axes.length, sides[1].axes.filter(({ active }) => active).length || 1);
  const slots = byNumber(sides[1].axes, range(count));
  const held = context.settings.choice("held", 0, slots);
  // From −1, the low end of the latent in hand, through 0, where the image has it, to 1.
  const at = context.settings.number("at", 0.9, { min: -1, max: 1 });
  // A link of version 1 has several latents moved at once. The first touch puts them back.
  const still = range(count).map(() => 0);
  const moves = context.settings.numbers("moves", still, -2, 2);
  for (const cell of [held, at]) cell.listen(() => moves.set(still));
  held.listen(() => at.set(0));
  const image = context.seed(`Another ${noun}`);
  const images = centralImages(sides[1]);

  /** @param {Side} side */
  const start = (side) => side.stored(images[(image.cell.value * 97) % images.length]);
  /** @param {Side} side @param {number} position */
  const moved = (side, position) => {
    const [from, end] = [start(side), side.endsOf(held.value)[position > 0 ? 1 : 0]];
    const toward = (position > 0 ? Math.max : Math.min)(end, from[held.value]);
    return withValue(from, held.value, from[held.value] + Math.abs(position) * (toward - from[held.value]));
  };
  /** @param {Side} side @param {number} t */
  const swung = (side, t) => side.decode([moved(side, swing(t, 1))]);

  const play = context.player("Play", SECONDS_EACH * count, (t) => {
    held.set(Math.floor(t * count));
    at.set(clamp(swing(t * count, 1.15), -1, 1));
  });
  const handle = rawSlider("Drag one latent", { min: -1, max: 1, format: () => "" }, (value) => at.set(value));
  symbolOf("code", handle.node).classList.add("large");
  const readout = el("p", { class: "readout value" });
  const original = picture("It started as", [9, 4.5]);
  original.node.classList.add("centred", "wide-only");
  const columns = sides.map((side, i) => {
    const [view, steps] = [picture("", [20, 11.3]), strip("", [20, 11.3], STEPS)];
    const [said, named] = [symbolOf(side.role, el("b")), el("span")];
    view.rename(`${side.heading}, ${["left", "right"][i]}`, "");
    view.animate((t) => swung(side, t), shape);
    for (const each of [view, steps]) symbolOf(side.role, each.node).classList.add("bare");
    view.node.classList.add("framed");
    const words = el("p", { class: "changes", "aria-live": "polite" }, said, named);
    const node = div("half", headingOf(side), view.node, steps.node, words);
    return { side, view, steps, said, named, node };
  });
  /** @param {number} t */
  const bothAt = async (t) => stack(await Promise.all(sides.map((side) => swung(side, t))));
  context.files.push({ title: () => "Both sides", gif: async (t) => mosaic(await bothAt(t), shape, 2) });

  /** @type {Float32Array[]} */
  let starts = [];
  await context.watch([image.cell], async () => {
    starts = await Promise.all(sides.map((side) => side.decode([start(side)])));
    original.show(starts[1], shape);
  });
  await context.watch([held, at, moves, image.cell], async () => {
    handle.show(at.value);
    const values = [];
    for (const [i, { side, view }] of columns.entries()) {
      const now = moved(side, at.value).map((value, slot) => value + (moves.value[slot] ?? 0));
      const pixels = await side.decode([now]);
      view.draw(can("draw")(side.summary) && shape[0] === 1 ? overGhost(pixels, starts[i], shape) : { pixels, shape });
      const axis = side.axes[held.value];
      values.push(`${symbol(axis.latent)} = ${fixed(valueAt(axis, now[held.value]))}`);
    }
    handle.input.setAttribute("aria-valuetext", values.join(" on the left, "));
    readout.replaceChildren(...values.map((text) => el("span", {}, text)));
  });
  await context.watchSlowly([held, image.cell], async () => {
    for (const { side, steps, said, named } of columns) {
      const [name, changed] = [symbol(side.axes[held.value].latent), await side.sweeps(start(side), held.value)];
      if (changed) said.textContent = `changes ${changed.length ? counted(changed.length, "thing") : "nothing"}`;
      else said.textContent = `along ${name}`;
      named.replaceChildren(el("i", {}, changed?.length ? ": " : ""), changed?.join(", ") ?? "");
      steps.rename(`${side.heading}, along ${name}`, "");
      const lines = linspace(-1, 1, STEPS).map((position) => moved(side, position));
      steps.tile(await side.decodeInBackground(lines), shape);
    }
  });
  play.untilTouched();

  const latents = choice("Take another; the last goes back", held, (slot) => symbol(sides[1].axes[slot].latent));
  const more = context.more("Other models");
  const controls = [handle.node, readout, latents, buttons(play.node, image.node)];
  const middle = more ? beside(26, ...controls, ...pickers) : beside(26, original.node, ...controls);
  return [columns[0].node, onPhone(1, middle), columns[1].node];
}
