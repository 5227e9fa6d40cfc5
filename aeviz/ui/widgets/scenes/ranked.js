// The examples that deserve a second look, the most suspect first.
import { brief } from "../explore/columns.js";
import { gallery } from "../explore/gallery.js";
import { factSheet, neighbourStrip, pickedCell, pickedPictures } from "../explore/inspector.js";
import { explorePicker, openEncodings } from "../explore/loading.js";
import { sizesFor } from "../explore/looks.js";
import { progressText, viewer } from "../explore/viewer.js";
import { choice } from "../parts/controls.js";
import { div, down, grouped } from "../parts/dom.js";

const LIT = 200; // on the map

/** The width of the picked example's column, and the heights of its pictures and facts. */
const SIZES = {
  image: { width: 11.3, picked: 9.2, facts: 6.8 },
  table: { width: 17, picked: 20, facts: 7.5 },
  signal: { width: 17, picked: 15, facts: 12.5 },
};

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
  const sizes = sizesFor(encoding, SIZES);
  /** @type {Record<"beside" | "width", Size>} */
  const { beside, width } = {
    beside: [33.6 - sizes.width, 23.5],
    width: [sizes.width, encoding.look.isOverlaid ? 23.5 : 11.3],
  };
  const view = await viewer(context, opened, { width: beside, height: [24 - 0.4 * (33.6 - sizes.width), 15] });
  const ranking = gallery(context, encoding, "Ranking", {
    width: [41, 23.5],
    across: [8, 4],
    lines: encoding.known.labels ? [3, 2] : [4, 3],
    picked,
    captions: encoding.known.labels ? 3 : 1,
  });

  let isFresh = picked.value === 0;
  context.watch([by], async () => {
    const audit = await encoding.part("audit", context.signal, (progress) =>
      ranking.show({ title: progressText(progress), points: [] }),
    );
    const [points, scores] = [audit[`${by.value}.points`], audit[`${by.value}.scores`]];
    const rivals = by.value === "doubt" && audit["doubt.rivals"];
    const rivalAt = (/** @type {number} */ place) => (rivals && encoding.about.words.labels[rivals[place]]) || "";
    const known = rivals ? ", label and → suspected class" : encoding.known.labels ? " and label" : "";
    ranking.show({
      title: `The first ${grouped(points.length)}, each with its score${known}`,
      points,
      under: (place) => [brief(scores[place]), encoding.labelOf(points[place]), rivalAt(place) && `→${rivalAt(place)}`],
      scores: {
        ...(by.value !== "error" && { [by.value]: (place) => scores[place] }),
        ...(rivals && { suspected: rivalAt }),
      },
    });
    view.select(Int32Array.from(points.slice(0, Math.min(LIT, Math.ceil(encoding.count / 10)))).sort());
    if (isFresh && points.length) picked.set(points[0]);
    isFresh = true;
  });

  const neighbours = neighbourStrip(context, view, picked, "Its nearest neighbours", { width: beside, lines: 2 });
  await view.map.start();
  const fields = div("fields in-line ranks", choice("Rank by", by, Object.values(RANKINGS)), picker.node);
  const pictures = pickedPictures(context, opened, picked, [width, sizes.picked]);
  const facts = factSheet(context, encoding, picked, [[sizes.width, 23.5], sizes.facts]);
  return [
    down(41, fields, ranking.node),
    down(sizes.width, ...pictures, facts),
    down(33.6 - sizes.width, view.node, neighbours),
  ];
}
