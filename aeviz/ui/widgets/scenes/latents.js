// One slider moves the matched latent of both models, and each side says what that changes.
import { clamp, descending, linspace, range, stack } from "../maths/arrays.js";
import { swing, withValue } from "../maths/traversal.js";
import { axisLabel, byNumber, symbol, valueAt } from "../models/axes.js";
import { can } from "../models/catalog.js";
import { renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { centralImages, headingOf, modelPair } from "../models/pair.js";
import { buttons, choice, rawSlider } from "../parts/controls.js";
import { beside, briefly, counted, div, el, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { overGhost } from "../parts/images.js";
import { picture, strip } from "../parts/picture.js";

const [STEPS, MAX_SLIDERS, SECONDS_EACH] = [7, 5, 4];

/** The slider that changes the most factors more on one side than on the other. @param {Side[]} sides @param {number} count @param {number} image */
async function strongestContrast(sides, count, image) {
  if (!sides[1].read) return 0;
  /** @param {number} slot */
  const contrast = async (slot) => {
    const [left, right] = await Promise.all(sides.map((side) => side.sweeps(side.stored(image), slot)));
    return Math.abs((left?.length ?? 0) - (right?.length ?? 0));
  };
  return descending(await Promise.all(range(count).map(contrast)))[0];
}

/** @param {SceneContext} context */
export default async function (context) {
  const { sides, pickers, lacking } = await modelPair(context);
  const {
    kind,
    summary: { shape, noun },
  } = sides[1];
  const count = Math.min(MAX_SLIDERS, sides[0].axes.length, sides[1].axes.filter(({ active }) => active).length || 1);
  const slots = byNumber(sides[1].axes, range(count));
  const images = centralImages(sides[1]);
  const first = await strongestContrast(sides, count, images[0]);
  const held = context.settings.choice("held", first, slots);
  // From −1, the low end of the latent in hand, through 0, where the image has it, to 1.
  const at = context.settings.number("at", 0.9, { min: -1, max: 1 });
  // A link of version 1 has several latents moved at once. The first touch puts them back.
  const still = range(count).map(() => 0);
  const moves = context.settings.numbers("moves", still, -2, 2);
  for (const cell of [held, at]) cell.listen(() => moves.set(still));
  held.listen(() => at.set(0));
  const image = context.seed(`Another ${noun}`);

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
    held.set((first + Math.floor(t * count)) % count);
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
    view.animate((t) => swung(side, t), kind);
    for (const each of [view, steps]) symbolOf(side.role, each.node).classList.add("bare");
    view.node.classList.add("framed");
    const words = el("p", { class: "changes", "aria-live": "polite" }, said, named);
    const node = div("half", headingOf(side), view.node, steps.node, words);
    return { side, view, steps, said, named, node };
  });
  /** @param {number} t */
  const bothAt = async (t) => stack(await Promise.all(sides.map((side) => swung(side, t))));
  context.files.push({ title: () => "Both sides", gif: async (t) => kind.sheet(await bothAt(t), 2) });

  /** @type {Float32Array[]} */
  let starts = [];
  await context.watch([image.cell], async () => {
    starts = await Promise.all(sides.map((side) => side.decode([start(side)])));
    original.show(starts[1], kind);
  });
  /** The slider has the right model's name for it. The left latent is the one that follows it best. @param {Side} side */
  const nameOn = (side) => {
    const { latent, names } = side.axes[held.value];
    return side === sides[1] ? axisLabel({ latent, names }) : (names?.latents[latent] ?? "its match");
  };
  await context.watch([held, at, moves, image.cell, renamed], async () => {
    handle.show(at.value);
    const values = [];
    for (const [i, { side, view }] of columns.entries()) {
      const now = moved(side, at.value).map((value, slot) => value + (moves.value[slot] ?? 0));
      const pixels = await side.decode([now]);
      if (can("draw")(side.summary) && shape[0] === 1) view.draw(overGhost(pixels, starts[i], shape));
      else view.show(pixels, kind, starts[i]);
      values.push(`${nameOn(side)} = ${fixed(valueAt(side.axes[held.value], now[held.value]))}`);
    }
    handle.input.setAttribute("aria-valuetext", lacking ? values[1] : `${values[1]}, ${values[0]}`);
    const match = `${symbol(sides[0].axes[held.value].latent)} of the left model`;
    readout.replaceChildren(el("span", { title: match }, !lacking && values[0]), el("span", {}, values[1]));
  });
  await context.watchSlowly([held, image.cell, renamed], async () => {
    for (const [i, { side, steps, said, named }] of columns.entries()) {
      const [name, changed] = [nameOn(side), await side.sweeps(start(side), held.value)];
      context.live({ [i ? "right" : "left"]: changed?.length ?? "" });
      if (changed && side.read)
        said.textContent = `changes ${changed.length ? counted(changed.length, "thing") : "nothing"}`;
      else said.textContent = `along ${name}`;
      named.replaceChildren(
        el("i", {}, changed?.length ? ": " : ""),
        briefly(changed ?? [], side.read ? (changed?.length ?? 0) : 2),
      );
      steps.rename(`${side.heading}, along ${name}`, "");
      const lines = linspace(-1, 1, STEPS).map((position) => moved(side, position));
      steps.tile(await side.decodeInBackground(lines), kind);
    }
  });
  play.untilTouched();

  const latents = choice("Take another; the last goes back", held, (slot) => symbol(sides[1].axes[slot].latent));
  const naming = nameButton(
    () => sides[1].summary,
    () => slots.map((slot) => sides[1].axes[slot]),
  );
  const more = context.more("Other models");
  const controls = [handle.node, readout, latents, buttons(play.node, image.node, naming)];
  const middle = more ? beside(26, ...controls, ...pickers) : beside(26, original.node, ...controls);
  return [lacking ?? columns[0].node, onPhone(1, middle), columns[1].node];
}
