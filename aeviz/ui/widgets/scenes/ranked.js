// The images that deserve a second look, the most suspect first.
import { gallery } from "../explore/gallery.js";
import { inspector, neighbourStrip, pickedCell } from "../explore/inspector.js";
import { explorePicker, whenSurveyed } from "../explore/opening.js";
import { progressText, viewer } from "../explore/viewer.js";
import { choice } from "../parts/controls.js";
import { down, el, grouped } from "../parts/dom.js";

const LIT = 200; // on the map

/** @type {[string, string][]} */
const RANKINGS = [
  ["error", "Worst reconstructed"],
  ["outlier", "Most unusual"],
  ["doubt", "Most doubtful label"],
];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = explorePicker(lesson);
  return whenSurveyed(lesson, [picker.summary()], async (opened) => {
    const { survey } = opened;
    const offered = RANKINGS.slice(0, survey.about.words.labels.length > 1 ? 3 : 2);
    const by = lesson.choice(
      "by",
      "error",
      offered.map(([key]) => key),
    );
    const picked = pickedCell(lesson, survey);
    const view = await viewer(lesson, opened, {
      size: [
        [26, 23.5],
        [14, 15],
      ],
    });
    const ranking = gallery(lesson, survey, "Ranking", { width: [49.5, 23.5], across: [12, 6], lines: 4, picked });
    ranking.node.classList.add("captioned-tiles");

    let isFresh = picked.value === 0;
    lesson.watch([by], async () => {
      const audit = await survey.part("audit", lesson.signal, (progress) =>
        ranking.show({ title: progressText(progress), points: [] }),
      );
      const [points, scores] = [audit[`${by.value}.points`], audit[`${by.value}.scores`]];
      ranking.show({
        title: `The first ${grouped(points.length)}${survey.known.labels ? ", each with its label" : ""}`,
        points,
        under: (place) => survey.labelOf(points[place]),
        scores: by.value === "error" ? undefined : [by.value, scores],
      });
      view.select(Int32Array.from(points.slice(0, Math.min(LIT, Math.ceil(survey.count / 10)))).sort());
      if (isFresh && points.length) picked.set(points[0]);
      isFresh = true;
    });

    const neighbours = neighbourStrip(lesson, view, picked, "Its nearest neighbours in the full code", [26, 23.5]);
    await view.map.start();
    return [
      down(
        49.5,
        el("div", { class: "fields in-line ranks" }, choice("Rank by", by, offered), picker.node),
        ranking.node,
      ),
      down(26, inspector(lesson, opened, picked, 5), neighbours, view.node),
    ];
  });
}
