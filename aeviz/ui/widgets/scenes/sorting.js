// The 2-D map at stored moments of one training run.
import { extent, range } from "../maths/arrays.js";
import { loadStudy } from "../models/catalog.js";
import { chart, dots, line } from "../parts/chart.js";
import { buttons, integers, slider } from "../parts/controls.js";
import { across, down, fixed, grouped, onPhone, symbolOf } from "../parts/dom.js";
import { boxAround, plane } from "../parts/plane.js";
import { showCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";

/** @param {SceneContext} context */
export default async function (context) {
  /** @type {{labels: number[], moments: {images_seen: number, test: number, codes: number[]}[]}} */
  const { labels, moments } = await loadStudy("moving-map");
  const scale = integers(0, moments.length - 1, (i) => grouped(moments[i].images_seen));
  const moment = context.settings.number("moment", Math.round(moments.length / 2), scale);
  const play = context.player("Play", 9, (t) => moment.set(Math.floor(t * moments.length)));

  const map = plane("The codes of 1,000 test digits", [28, 19]);
  const bound = chart("The lower bound on those digits", [47, 23.5], [24, 11]);
  const points = moments.map(({ images_seen, test }) => [images_seen, test]);
  const [low, high] = extent(moments.map(({ test }) => test));
  await context.watch([moment], () => {
    const { codes, test } = moments[moment.value];
    showCodes(map, Float32Array.from(codes), labels, range(10).map(String), { box: boxAround(4) });
    context.value("loss", fixed(test, 1));
    context.live({ elbo: fixed(test, 1), seen: grouped(moments[moment.value].images_seen) });
  });
  context.watchSlowly([moment], () => {
    bound.remark(`${fixed(moments[moment.value].test, 1)} nats`);
    bound.draw({
      x: { label: "training images seen", low: points[0][0], high: points[scale.max][0], log: true },
      y: { label: "ELBO", low: low - 4, high: high + 4 },
      series: [line("ELBO", colours.loss, points), dots("now", colours.code, [points[moment.value]], { size: 7 })],
    });
  });
  const controls = [slider("Images seen", moment), down(8, buttons(play.node))];
  return [symbolOf("code", map.node), down(47, onPhone(1, bound.node), across(...controls))];
}
