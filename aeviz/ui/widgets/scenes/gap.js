// Drag q over the true posterior: the ELBO and the gap trade off, and their sum stays put.
import { Cell } from "../data/cells.js";
import { massOf, patchesNear, reachAround } from "../data/posterior.js";
import { clamp } from "../maths/arrays.js";
import { bound, climb } from "../maths/likelihood.js";
import { button, buttons, note, rawSlider } from "../parts/controls.js";
import { across, down, el, fixed, onPhone, percent } from "../parts/dom.js";
import { drawPosterior, evidenceInput } from "../parts/evidence.js";
import { dragGaussian, drawGaussian } from "../parts/handles.js";
import { ledger } from "../parts/ledger.js";
import { picture } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours } from "../parts/theme.js";
import { afterPaint } from "../shell/pacing.js";

// q is kept as four offsets: of μ from the view's centre, in half-widths of the view, and of log σ from the encoder's.
const LIMITS = [1, 1, 2, 2];
const NAMES = ["μ₁", "μ₂", "σ₁", "σ₂"];
const CLEAR_LEAD = 0.005; // nats

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const { node, model, found, stale } = await evidenceInput(lesson);
  const offsets = lesson.numbers("q", [0, 0, 0, 0], -2, 2);
  const atPeak = lesson.choice("peak", false, [false, true]);
  const backToEncoder = () => {
    atPeak.set(false);
    offsets.set([0, 0, 0, 0]);
  };
  found.listen(backToEncoder);

  const look = async () => {
    const { q, patches, logLikelihood } = found.value;
    const centre = atPeak.value ? patches[0].z : q.mu;
    return {
      ...found.value,
      centre,
      reach: reachAround(patches, centre, q.sigma),
      encoders: (await bound(logLikelihood, q)).elbo,
    };
  };
  const view = new Cell(await look());
  /** @param {number[]} by */
  const gaussianAt = (by) => ({
    mu: view.value.centre.map((value, j) => value + by[j] * view.value.reach),
    sigma: view.value.q.sigma.map((value, j) => value * Math.exp(by[2 + j])),
  });
  /** @param {number} j @param {number} value */
  const move = (j, value) =>
    offsets.set(offsets.value.map((old, i) => (i === j ? clamp(value, -LIMITS[j], LIMITS[j]) : old)));

  const [map, whole] = [plane("The true posterior, and your q", [27.5, 23.5]), plane("Whole plane", [10.5, 11.3])];
  const [binary, account] = [picture("x, binarized", [10.5, 11.3]), ledger("ELBO + gap", [22, 23.5], [13, 8])];
  account.remark("dashed: the encoder");
  const [terms, verdict, elsewhere] = [note(), el("p", { class: "verdict" }), note()];
  const jump = button("Go to the top peak", () => {
    atPeak.set(true);
    offsets.set([0, 0, 0, 0]);
  });
  dragGaussian(
    map,
    () => gaussianAt(offsets.value),
    () => 0.12 * view.value.reach,
    (mu) => mu.map((value, j) => move(j, (value - view.value.centre[j]) / view.value.reach)),
    (j, sigma) => move(2 + j, Math.log(sigma / view.value.q.sigma[j])),
  );
  const sliders = NAMES.map((name, j) => {
    const format = () => fixed(Object.values(gaussianAt(offsets.value)).flat()[j], 3);
    return rawSlider(name, { min: -LIMITS[j], max: LIMITS[j], format }, (value) => move(j, value));
  });
  const improve = button("Climb to the best q", () =>
    lesson.attempt(async () => {
      let reached = offsets.value;
      for await (const point of climb(
        async (by) => (await bound(view.value.logLikelihood, gaussianAt(by))).elbo,
        reached,
        LIMITS,
      )) {
        if (offsets.value !== reached || lesson.signal.aborted) return; // the visitor took over
        reached = point;
        offsets.set(point);
        await afterPaint();
      }
    }),
  );

  lesson.watch([stale], () => map.node.classList.toggle("waiting", stale.value));
  await lesson.watch([found, atPeak], async () => {
    view.set(await look());
    const { x, q, patches, centre, reach } = view.value;
    const inView = patchesNear(patches, centre, reach);
    binary.show(x, model.shape);
    map.backdrop(boxAround(reach, centre), ["z₁", "z₂"], (pen) => {
      drawPosterior(pen, patchesNear(patches, centre, reach + 0.1));
      pen.ellipse(q, 2, colours.ink, 2, [5, 4]);
    });
    map.saves.csv = () => [
      ["z1", "z2", "side", "log density"],
      ...patches.map(({ z, side, logDensity }) => [...z, side, logDensity]),
    ];
    whole.backdrop(boxAround(4), null, (pen) => {
      pen.ellipse({ mu: [0, 0], sigma: [1, 1] }, 2, colours.line);
      for (const { z, mass } of patches) if (mass > 2e-4) pen.dot(z, colours.third, 2);
      pen.outline(boxAround(Math.max(reach, 0.3), centre), colours.ink, 1.5);
    });
    jump.hidden = inView[0] === patches[0];
    elsewhere.textContent =
      massOf(inView) < 0.9 ? `${percent(1 - massOf(inView))} of the posterior lies outside this view.` : "";
  });
  await lesson.watch([view, offsets], async () => {
    const [q, { logLikelihood, evidence, encoders }] = [gaussianAt(offsets.value), view.value];
    map.marks((pen) => drawGaussian(pen, q, colours.accent));
    for (const [j, each] of sliders.entries()) each.show(offsets.value[j]);
    const { elbo, fit, rate } = await bound(logLikelihood, q);
    account.draw(evidence, elbo, encoders);
    terms.textContent = `ELBO = fit − KL = ${fixed(fit)} − ${fixed(rate)}`;
    const lead = elbo - encoders;
    verdict.style.color = lead > CLEAR_LEAD ? colours.third : colours.ink;
    verdict.textContent =
      Math.abs(lead) <= CLEAR_LEAD
        ? "Level with the encoder."
        : `${lead > 0 ? "You beat" : "Behind"} the encoder by ${fixed(Math.abs(lead))}.`;
  });

  const controls = [across(sliders[0].node, sliders[1].node), across(sliders[2].node, sliders[3].node)];
  return [
    onPhone(3, node),
    map.node,
    down(22, account.node, verdict, terms, ...controls, buttons(button("Encoder's q", backToEncoder), improve)),
    onPhone(2, down(10.5, binary.node, whole.node, elsewhere, jump)),
  ];
}
