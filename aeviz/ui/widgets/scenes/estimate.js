// Estimating p(x) by sampling: from the prior, and from the encoder.
import { Cell } from "../data/cells.js";
import { range, row } from "../maths/arrays.js";
import { Random } from "../maths/gaussian.js";
import { logMeanExp, logWeights, PRIOR, reparameterize } from "../maths/likelihood.js";
import { patchesNear } from "../models/posterior.js";
import { chart, dots, line } from "../parts/chart.js";
import { buttons, integers, slider, stat } from "../parts/controls.js";
import { across, down, fixed, grouped, listed, onPhone, symbolOf } from "../parts/dom.js";
import { drawPosterior, evidenceInput } from "../parts/evidence.js";
import { strip } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { colours } from "../parts/theme.js";

const [MAX_SAMPLES, AT_A_TIME, DECODED] = [2000, 100, 6];
const SHOWN_NATS = 60;
const COUNTS = [...new Set(range(81).map((i) => Math.round(MAX_SAMPLES ** (i / 80))))];

/** @param {SceneContext} context */
export default async function (context) {
  const { node, model, found, stale, dependents } = await evidenceInput(context);
  const scale = integers(0, COUNTS.length - 1, (i) => grouped(COUNTS[i]));
  const hundred = COUNTS.findIndex((n) => n >= 100);
  const count = context.settings.number("samples", hundred, scale);
  const seed = context.seed("Sample again");
  const names = ["From the prior", "From the encoder"];
  const inks = [colours.prior, colours.encoder];
  const decoded = names.map((name) => strip(`${name}: the first draws, decoded`, [32, 23.5], DECODED));

  /** @type {Cell<{z: Float32Array, weights: number[], curve: number[][]}[]>} */
  const runs = new Cell([]);
  context.watchSlowly([found, seed.cell], async (isStale) => {
    const { q, logLikelihood } = found.value;
    runs.set([]);
    const epsilon = new Random(seed.cell.value).normals(2 * MAX_SAMPLES);
    /** @type {typeof runs.value} */
    const both = [PRIOR, q].map((each) => ({ z: reparameterize(each, epsilon), weights: [], curve: [] }));
    for (const [i, { z }] of both.entries())
      decoded[i].tile(await model.background.decode(row(z, 0, 2 * DECODED)), model.shape);
    for (let done = 0; done < MAX_SAMPLES && !isStale(); done += AT_A_TIME) {
      for (const [i, { z, weights, curve }] of both.entries()) {
        weights.push(...(await logWeights(logLikelihood, [PRIOR, q][i], z.subarray(2 * done, 2 * (done + AT_A_TIME)))));
        for (const n of COUNTS.slice(curve.length))
          if (n <= weights.length) curve.push([n, logMeanExp(weights.slice(0, n))]);
      }
      runs.set([...both]);
    }
  });

  const more = context.more("The estimate as it grows");
  const map = plane("Where the samples fall", [more ? 23 : 28, 16]);
  const curves = chart("The estimate of log p(x)", [36.5, 23.5], [18.5, 15]);
  const misses = names.map((name, i) => stat(`nats off, ${name.toLowerCase()}`, inks[i]));
  dependents(map.node, curves.node, ...[...misses, ...decoded].map((each) => each.node));
  context.watch([found], () => {
    const { patches } = found.value;
    const inView = patchesNear(patches, [0, 0], 3.5);
    map.backdrop(boxAround(3.5), ["z₁", "z₂"], (pen) => drawPosterior(pen, inView, patches[0].logDensity));
  });
  context.watch([runs, count, stale], () => {
    const [n, { evidence, patches, q }] = [COUNTS[count.value], found.value];
    map.marks(
      (pen) => {
        for (const [i, { z }] of runs.value.entries()) for (const s of range(n)) pen.speck(row(z, s, 2), inks[i]);
        pen.ellipse({ mu: patches[0].z, sigma: [0.25, 0.25] }, 1, colours.truth);
        pen.label("the posterior's peak", patches[0].z, colours.truth);
      },
      `${grouped(n)} draws from the prior lie all over, and as many from the encoder around ${listed(q.mu)}. The posterior's peak is at ${listed(patches[0].z)}.`,
    );
    const errors = runs.value.map(
      ({ curve }) => curve[count.value] && fixed(Math.abs(curve[count.value][1] - evidence)),
    );
    for (const [i, each] of misses.entries()) each.show(errors[i] ?? "…");
    context.value("truth", stale.value ? "…" : `log p(x) = ${fixed(evidence, 1)}`);
    const [prior = "", encoder = ""] = stale.value ? [] : errors;
    context.live({ samples: grouped(n), evidence: stale.value ? "" : fixed(evidence, 1), prior, encoder });
  });
  context.watchSlowly([runs, count], () => {
    const { evidence } = found.value;
    if (more)
      curves.draw({
        x: { label: "samples", low: 1, high: MAX_SAMPLES, log: true },
        y: { label: "nats", low: evidence - SHOWN_NATS, high: evidence + SHOWN_NATS / 8 },
        series: runs.value.flatMap(({ curve }, i) => [
          line(names[i], inks[i], curve, { keyed: true, dashed: i === 0 }),
          dots(`${names[i]}, now`, inks[i], curve.slice(count.value, count.value + 1), { size: 6 }),
        ]),
        rules: [{ y: evidence, label: `true: ${fixed(evidence)}`, colour: colours.truth }],
      });
  });
  const controls = [slider("Samples", count), across(...misses.map((each) => each.node))];
  const side = more
    ? down(36.5, ...controls, curves.node)
    : down(
        32,
        ...controls,
        ...decoded.map((each, i) => symbolOf(i ? "encoder" : "prior", each.node)),
        buttons(seed.node),
      );
  const samples = down(more ? 23 : 28, symbolOf("truth", map.node), more && onPhone(2, buttons(seed.node)));
  return [onPhone(3, node), samples, side];
}
