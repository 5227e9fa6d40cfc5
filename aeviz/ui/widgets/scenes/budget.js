// Drag δ: the best model of a ladder whose KL stays within it.
import { axisLabel, ladderAxes } from "../data/axes.js";
import { FITS, isVae, ladderOf } from "../data/catalog.js";
import { Cell } from "../data/cells.js";
import { extent, range } from "../maths/arrays.js";
import { swing, traversal, withValue } from "../maths/traversal.js";
import { chart } from "../parts/chart.js";
import { buttons, note, slider, stat } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { mosaic } from "../parts/images.js";
import { centralImages, rightPicker, sideOf } from "../parts/pair.js";
import { strip } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const [ROWS, STEPS, REACH] = [6, 7, 2];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = rightPicker(lesson, (model) => FITS.compare(model) && isVae(model));
  const ladder = ladderOf(picker.models, picker.summary()).sort((a, b) => a.measures.kl - b.measures.kl);
  const points = ladder.map(({ measures }) => [measures.kl, measures.distortion]);
  const scale = {
    min: 0,
    max: Math.ceil(1.1 * extent(points.map(([kl]) => kl))[1]) || 1,
    step: 0.05,
    format: (/** @type {number} */ nats) => `${fixed(nats, 1)} nats`,
  };
  const delta = lesson.number("delta", Math.ceil(10 * picker.summary().measures.kl + 2) / 10, scale);
  const chosen = new Cell(ladder[0]);

  const curve = chart("Rate against distortion", [44, 23.5], [19.5, 14]);
  const [beta, mig, active] = [stat("best within δ", colours.accent), stat("MIG"), stat("active units")];
  const remark = note();
  const [low, high] = extent(points.map(([, distortion]) => distortion));
  const margin = 0.12 * (high - low) || 10;
  await lesson.watch([delta], () => {
    const within = ladder
      .filter(({ measures }) => measures.kl <= delta.value)
      .sort((a, b) => a.measures.distortion - b.measures.distortion);
    chosen.set(within[0] ?? ladder[0]);
    const { measures, recipe, label } = chosen.value;
    const tangent = [-0.15, 0.15].map((share) => [
      measures.kl + share * scale.max,
      measures.distortion - recipe.beta * share * scale.max,
    ]);
    curve.draw({
      x: { label: "rate: KL, in nats", low: -0.02 * scale.max, high: scale.max },
      y: { label: "distortion", low: low - margin, high: high + margin },
      series: [
        { name: "ladder", kind: "line", colour: colours.line, points },
        {
          name: "slope −β",
          kind: "line",
          colour: colours.accent,
          points: recipe.delta === null ? tangent : [],
          dashed: true,
          keyed: true,
        },
        {
          name: "a trained model, with its β",
          kind: "dots",
          colour: colours.quiet,
          points,
          labels: ladder.map((each) => String(each.recipe.beta)),
          keyed: true,
        },
        { name: "chosen", kind: "dots", colour: colours.accent, points: [[measures.kl, measures.distortion]], size: 7 },
      ],
      rules: [{ x: delta.value, label: "δ", colour: colours.second }],
    });
    beta.show(label);
    mig.node.hidden = measures.mig === undefined;
    mig.show(fixed(measures.mig ?? 0));
    active.show(String(measures.active_units));
    remark.textContent = within.length
      ? chosen.value.warnings.join(" ")
      : "No model of this ladder is within δ. This is the cheapest.";
  });

  const rows = range(Math.min(ROWS, picker.summary().recipe.latents));
  const grid = strip("Its first latents, one per row", [30, 23.5], STEPS, rows.length);
  const time = new Cell(0);
  const play = lesson.player("Play", 4, (t) => time.set(t));
  const leader = await sideOf(picker.summary(), await ladderAxes(picker.models, picker.summary()), colours.accent);
  const images = centralImages(leader);
  let side = leader;
  /** @param {number} t */
  const frameAt = async (t) => {
    const starts = range(STEPS).map((i) => side.stored(images[(97 * i) % images.length]));
    return mosaic(
      await side.decode(rows.flatMap((slot) => starts.map((start) => withValue(start, slot, swing(t, REACH))))),
      side.summary.shape,
      STEPS,
    );
  };
  grid.saves.gif = frameAt;
  const legend = note();
  await lesson.watch([chosen, time, play.playing], async () => {
    const summary = chosen.value;
    if (side.summary !== summary)
      side = await sideOf(summary, await ladderAxes(picker.models, summary), colours.accent);
    legend.textContent = rows.map((slot) => axisLabel(side.axes, slot)).join(" · ");
    if (play.playing.value) return grid.draw(await frameAt(time.value));
    grid.tile(
      await side.decode(rows.flatMap((slot) => traversal(side.stored(images[0]), slot, STEPS, REACH))),
      summary.shape,
      STEPS,
    );
  });
  return [
    down(
      44,
      curve.node,
      slider("Budget δ", delta, scale),
      onPhone(2, across(beta.node, mig.node, active.node, picker.node)),
      remark,
    ),
    onPhone(1, down(30, grid.node, across(legend, down(6, buttons(play.node))))),
  ];
}
