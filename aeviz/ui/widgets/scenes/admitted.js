// Stored moments of one training run: as β falls, the factors are admitted one by one.
import { movedFactors, symbol } from "../models/axes.js";
import { loadStudy } from "../models/catalog.js";
import { chart, line } from "../parts/chart.js";
import { buttons, integers, sentence, slider } from "../parts/controls.js";
import { beside, contextOf, counted, el, fixed, grouped, onPhone } from "../parts/dom.js";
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
    context.value("prior", weight);
  });

  const curve = context.more("The nats of each latent") ? chart("KL of each latent", [33, 23.5], [17, 12]) : undefined;
  const last = moments[scale.max];
  const series = last.kl.map((_, j) => {
    const name = `${symbol(j)} ${movedFactors(factors, last.changes[j]).join(" + ")}`;
    const points = moments.map(({ images_seen, kl }) => [images_seen, kl[j]]);
    return line(name, colours.classes[j], points, { keyed: true });
  });
  const x = { label: "images seen", low: 0, high: last.images_seen };
  const y = { label: "nats", low: 0, high: 1.1 * Math.max(...last.kl) };
  const rule = () => ({ x: moments[moment.value].images_seen, label: "" });
  if (curve) context.watchSlowly([moment], () => curve.draw({ x, y, series, rules: [rule()] }));
  const controls = beside(33, told.node, slider("Training", moment), buttons(play.node), curve?.node);
  return [rows.node, onPhone(1, controls)];
}
