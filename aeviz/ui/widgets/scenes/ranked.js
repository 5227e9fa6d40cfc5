// The images that deserve a second look, the most suspect first.
import { gallery } from "../explore/gallery.js";
import { inspector, neighbourStrip, pickedCell } from "../explore/inspector.js";
import { explorePicker, openEncodings } from "../explore/loading.js";
import { progressText, viewer } from "../explore/viewer.js";
import { choice } from "../parts/controls.js";
import { div, down, grouped } from "../parts/dom.js";

const LIT = 200; // on the map

/** @type {Record<string, string>} */
const RANKINGS = { error: "Worst reconstructed", outlier: "Most unusual", doubt: "Most doubtful label" };

/** @param {SceneContext} context */
export default async function (context) {
  const picker = explorePicker(context);
  const [opened] = await openEncodings(context, picker.summary());
  const { encoding } = opened;
  const offered = Object.keys(RANKINGS).slice(0, encoding.about.words.labels.length > 1 ? 3 : 2);
  const by = context.settings.choice("by", "error", offered);
  const picked = pickedCell(context, encoding);
  const view = await viewer(context, opened, { width: [26, 23.5], height: [14, 15] });
  const ranking = gallery(context, encoding, "Ranking", { width: [49.5, 23.5], across: [12, 6], lines: 4, picked });
  ranking.node.classList.add("captioned-tiles");

  let isFresh = picked.value === 0;
  context.watch([by], async () => {
    const audit = await encoding.part("audit", context.signal, (progress) =>
      ranking.show({ title: progressText(progress), points: [] }),
    );
    const [points, scores] = [audit[`${by.value}.points`], audit[`${by.value}.scores`]];
    ranking.show({
      title: `The first ${grouped(points.length)}${encoding.known.labels ? ", each with its label" : ""}`,
      points,
      under: (place) => encoding.labelOf(points[place]),
      scores: by.value === "error" ? undefined : [by.value, scores],
    });
    view.select(Int32Array.from(points.slice(0, Math.min(LIT, Math.ceil(encoding.count / 10)))).sort());
    if (isFresh && points.length) picked.set(points[0]);
    isFresh = true;
  });

  const neighbours = neighbourStrip(context, view, picked, "Its nearest neighbours in the full code", [26, 23.5]);
  await view.map.start();
  const fields = div("fields in-line ranks", choice("Rank by", by, Object.values(RANKINGS)), picker.node);
  return [down(49.5, fields, ranking.node), down(26, inspector(context, opened, picked, 5), neighbours, view.node)];
}
