// Drag q over the true posterior: the ELBO and the gap trade off, and their sum stays put.
import { Cell } from "../data/cells.js";
import { clamp } from "../maths/arrays.js";
import { bound, climb } from "../maths/likelihood.js";
import { massOf, patchesNear, reachAround } from "../models/posterior.js";
import { button, buttons, note, rawSlider } from "../parts/controls.js";
import { across, down, el, fixed, listed, onPhone, percent, symbolOf } from "../parts/dom.js";
import { drawPosterior, evidenceInput } from "../parts/evidence.js";
import { gapChart } from "../parts/gap-chart.js";
import { dragGaussian } from "../parts/handles.js";
import { picture } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours } from "../parts/theme.js";

// q is kept as four offsets: of μ from the view's centre, in half-widths of the view, and of log σ from the encoder's.
const LIMITS = [1, 1, 2, 2];
const NAMES = ["μ₁", "μ₂", "σ₁", "σ₂"];
const [CLEAR_LEAD, WORTH_A_SECOND_CLIMB] = [0.005, 0.5]; // nats

/** @param {SceneContext} context */
export default async function (context) {
  const { node, model, found, stale, imageHash, dependents } = await evidenceInput(context);
  const offsets = context.settings.numbers("q", [0, 0, 0, 0], -2, 2);
  const atPeak = context.settings.flag("peak");
  /** @param {boolean} onPeak of the posterior, and not on the encoder's mean */
  const recentre = (onPeak) => {
    atPeak.set(onPeak);
    offsets.set([0, 0, 0, 0]);
  };
  const backToEncoder = () => recentre(false);
  // The offsets belong to one image, which may have been changed on another page.
  const imageOfQ = context.settings.cell("of", imageHash(), (value) => typeof value === "string");
  imageOfQ.listen(backToEncoder);
  context.settings.keep("of");
  imageOfQ.set(imageHash());
  found.listen(() => imageOfQ.set(imageHash()));
  const more = context.more("The whole plane, and sliders");

  const computeView = async () => {
    const { q, patches, logLikelihood } = found.value;
    const centre = atPeak.value ? patches[0].z : q.mu;
    const reach = reachAround(patches, centre, q.sigma);
    return { ...found.value, centre, reach, encoders: (await bound(logLikelihood, q)).elbo };
  };
  const view = new Cell(await computeView());
  /** @param {number[]} by */
  const gaussianAt = (by) => ({
    mu: view.value.centre.map((value, j) => value + by[j] * view.value.reach),
    sigma: view.value.q.sigma.map((value, j) => value * Math.exp(by[2 + j])),
  });
  /** @param {number} j @param {number} value */
  const move = (j, value) =>
    offsets.set(offsets.value.map((old, i) => (i === j ? clamp(value, -LIMITS[j], LIMITS[j]) : old)));

  const [map, whole] = [plane("The true posterior, and your q", [27.5, 15]), plane("Whole plane", [10.5, 11.3])];
  const binary = picture("x, binarized", [10.5, 11.3]);
  const terms = gapChart("ELBO + gap", [more ? 21.5 : 31, 23.5], [more ? 11 : 19.5, 7]);
  terms.remark("dashed: the encoder");
  const [verdict, elsewhere, local] = [el("p", { class: "verdict" }), note(), note()];
  const jump = button("Go to the top peak", () => recentre(true));
  const currentQ = () => gaussianAt(offsets.value);
  /** @param {number[]} mu */
  const onMean = (mu) => mu.map((value, j) => move(j, (value - view.value.centre[j]) / view.value.reach));
  const grip = () => 0.12 * view.value.reach;
  const drawQ = dragGaussian(map, currentQ, grip, onMean, (j, sigma) =>
    move(2 + j, Math.log(sigma / view.value.q.sigma[j])),
  );
  const sliders = NAMES.map((name, j) => {
    const format = () => fixed(Object.values(currentQ()).flat()[j], 3);
    return rawSlider(name, { min: -LIMITS[j], max: LIMITS[j], format }, (value) => move(j, value));
  });
  /** Climbs from where q is. Returns its ELBO at the top, or nothing if the visitor takes over. */
  const climbHere = async () => {
    let reached = offsets.value;
    const score = async (/** @type {number[]} */ by) => (await bound(view.value.logLikelihood, gaussianAt(by))).elbo;
    for await (const point of climb(score, reached, LIMITS)) {
      if (offsets.value !== reached || context.signal.aborted) return;
      reached = point;
      offsets.set(point);
    }
    return score(reached);
  };
  /** From where q is, then from the posterior's peak, which may be on another hill. It ends on the better. */
  const climbBoth = async () => {
    const first = { elbo: await climbHere(), by: offsets.value, atPeak: atPeak.value };
    if (first.elbo === undefined) return;
    if (!first.atPeak && view.value.evidence - first.elbo > WORTH_A_SECOND_CLIMB) {
      atPeak.set(true);
      view.set(await computeView());
      offsets.set([0, 0, 0, 0]);
      const second = await climbHere();
      if (second === undefined) return;
      if (second < first.elbo + CLEAR_LEAD) [atPeak.set(false), offsets.set(first.by)];
    }
    local.textContent = "This is a local best: no small change of q raises the ELBO.";
  };
  offsets.listen(() => Object.assign(local, { textContent: "" }));
  const improve = button("Climb", () => context.attempt(climbBoth));

  await context.watch([found, atPeak], async () => {
    view.set(await computeView());
    const { x, q, patches, centre, reach } = view.value;
    const inView = patchesNear(patches, centre, reach);
    const peak = `The true posterior peaks at ${listed(patches[0].z)}.`;
    binary.show(x, model.shape);
    map.backdrop(
      boxAround(reach, centre),
      ["z₁", "z₂"],
      (pen) => {
        drawPosterior(pen, patchesNear(patches, centre, reach + 0.1), patches[0].logDensity);
        pen.ellipse(q, 2, colours.quiet, 2, [5, 4]);
      },
      peak,
    );
    const header = ["z1", "z2", "side", "log density"];
    map.saves.csv = () => [header, ...patches.map(({ z, side, logDensity }) => [...z, side, logDensity])];
    whole.backdrop(
      boxAround(4),
      null,
      (pen) => {
        pen.ellipse({ mu: [0, 0], sigma: [1, 1] }, 2, colours.line);
        for (const { z, mass } of patches) if (mass > 2e-4) pen.dot(z, colours.truth, 2);
        pen.outline(boxAround(Math.max(reach, 0.3), centre), colours.ink, 1.5);
      },
      `${peak} A square marks the view, around ${listed(centre)}.`,
    );
    jump.hidden = inView[0] === patches[0];
    elsewhere.textContent =
      massOf(inView) < 0.9 ? `${percent(1 - massOf(inView))} of the posterior lies outside this view.` : "";
  });
  await context.watch([view, offsets], async () => {
    drawQ();
    for (const [j, each] of sliders.entries()) each.show(offsets.value[j]);
  });
  await context.watchSlowly([view, offsets, stale], async () => {
    const [q, { logLikelihood, evidence, encoders }] = [currentQ(), view.value];
    const { elbo, fit, rate } = await bound(logLikelihood, q);
    terms.draw(evidence, elbo, encoders);
    const values = { truth: evidence, gap: evidence - elbo, decoder: fit, prior: rate };
    for (const [role, value] of Object.entries(values)) context.value(role, stale.value ? "…" : fixed(value));
    const numbers = { evidence, elbo, gap: evidence - elbo };
    for (const [name, value] of Object.entries(numbers)) context.live({ [name]: stale.value ? "" : fixed(value) });
    const lead = elbo - encoders;
    if (Math.abs(lead) <= CLEAR_LEAD) verdict.textContent = "Level with the encoder.";
    else verdict.textContent = `${lead > 0 ? "You beat" : "Behind"} the encoder by ${fixed(Math.abs(lead))}.`;
  });

  const controls = [across(sliders[0].node, sliders[1].node), across(sliders[2].node, sliders[3].node)];
  const climbing = buttons(button("Encoder's q", backToEncoder), improve, jump);
  const words = [verdict, climbing, elsewhere, local];
  const numbers = down(more ? 21.5 : 31, symbolOf("gap", terms.node), ...words, ...(more ? controls : []));
  dependents(map.node, terms.node, verdict, climbing, ...controls, whole.node, binary.node);
  const overview = more && onPhone(2, down(10.5, binary.node, whole.node));
  return [onPhone(3, node), symbolOf("truth", map.node), numbers, overview];
}
