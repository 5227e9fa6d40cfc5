// Stored moments of one training run: as β falls, the factors are admitted one by one.
import { movedFactors, symbol } from "../models/axes.js";
import { loadStudy } from "../models/catalog.js";
import { describe } from "../parts/alternatives.js";
import { chart, line } from "../parts/chart.js";
import { buttons, integers, sentence, slider } from "../parts/controls.js";
import { across, contextOf, counted, down, el, fixed, grouped, onPhone } from "../parts/dom.js";
import { labelledRows, picture } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

/** @typedef {{images_seen: number, beta: number, kl: number[], changes: number[][], sheet: string}} Moment */

/** @param {SceneContext} context */
export default async function (context) {
  /** @type {{factors: string[], moments: Moment[]}} */
  const { factors, moments } = await loadStudy(context.given.study);
  const sheets = moments.map(({ sheet }) => el("img", { src: `data:image/webp;base64,${sheet}` }));
  await Promise.all(sheets.map((image) => image.decode()));
  const labels = moments.map(({ beta, images_seen }) => `β = ${fixed(beta, 0)}, ${grouped(images_seen)} images seen`);
  const scale = integers(0, moments.length - 1, (i) => labels[i]);
  const moment = context.settings.number("moment", context.given.opens_at, scale);
  const play = context.player("Play", 10, (t) => moment.set(Math.floor(t * moments.length)));

  const grid = picture("Each row sweeps one latent", [28, 16.5]);
  const rows = labelledRows(grid, [12, 6.6]);
  grid.canvas.classList.add("coarse");
  const told = sentence();
  await context.watch([moment], () => {
    const [{ changes, kl, beta }, sheet] = [moments[moment.value], sheets[moment.value]];
    Object.assign(grid.canvas, { width: sheet.width, height: sheet.height });
    contextOf(grid.canvas).drawImage(sheet, 0, 0);
    const named = changes.map((each) => movedFactors(factors, each));
    const titles = named.map((each, j) => `${symbol(j)} ${each.join(" + ") || "unused"}`);
    rows.name(titles.map((title, j) => [title, `${fixed(kl[j], 1)} nats`, named[j].length > 0]));
    const admitted = factors.filter((name) => named.flat().includes(name));
    const weight = `β = ${fixed(beta, 0)}`;
    told.say(`At {prior|${weight}} the code holds ${counted(admitted.length, "factor")} of ${factors.length}.`);
    describe(grid.canvas, `${titles.join("; ")}.`);
    context.value("prior", weight);
    context.live({ beta: fixed(beta, 0), admitted: admitted.length });
  });

  const curve = chart("The nats in each latent so far", [34, 23.5], [20.5, 12]);
  const last = moments[scale.max];
  const x = { label: "thousands of images seen", low: 0, high: last.images_seen / 1000 };
  const y = { label: "nats", low: 0, high: 1.1 * Math.max(...last.kl) };
  context.watchSlowly([moment], () => {
    const series = last.kl.map((_, j) => {
      const points = moments.slice(0, moment.value + 1).map(({ images_seen, kl }) => [images_seen / 1000, kl[j]]);
      return line(symbol(j), colours.classes[j], points, { keyed: true });
    });
    curve.draw({ x, y, series, rules: [{ x: moments[moment.value].images_seen / 1000, label: "" }] });
  });
  const controls = across(slider("Training", moment), down(5, buttons(play.node)));
  return [rows.node, down(34, onPhone(2, curve.node), controls, told.node)];
}
