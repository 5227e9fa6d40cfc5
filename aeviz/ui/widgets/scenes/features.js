// A dictionary's features on Explore's map, placed by what each adds to an activation.
import { Cell } from "../data/cells.js";
import { PointMap } from "../explore/map.js";
import { range, row } from "../maths/arrays.js";
import { renamed } from "../models/names.js";
import { describe } from "../parts/alternatives.js";
import { div, grouped } from "../parts/dom.js";
import { between, colours } from "../parts/theme.js";
import { featureCard } from "../words/card.js";
import { openDictionary } from "../words/dictionary.js";
import { search, searchField } from "../words/search.js";
import { originNote } from "../words/typing.js";

const WRITTEN = 160; // words that compete for a place on the map
const LIFT = 17; // pixels, of a word above its point

/** @param {SceneContext} context */
export default async function (context) {
  const { dictionary, picker } = await openDictionary(context);
  const { map: places, steering, features, names = {} } = dictionary.recording;
  const feature = dictionary.featureCell(context, steering.features[0]);
  const query = searchField(context, "");
  const points = Float32Array.from(places);
  const colouring = { shades: new Uint16Array(dictionary.size), palette: [between(colours.card, colours.code, 0.45)] };
  const content = new Cell({ layout: { points }, colouring, selected: /** @type {Int32Array | null} */ (null) });
  const map = new PointMap(
    context,
    null,
    content,
    "Map of features",
    [
      [35, 23.5],
      [24, 21],
    ],
    "",
  );
  map.figure.remark(`${grouped(dictionary.size)} features`);
  map.onPick = (point) => feature.set(point);

  const placeOf = (/** @type {number} */ each) => [...row(points, each, 2)];
  const byPeak = range(dictionary.size).sort((a, b) => features.peaks[b] - features.peaks[a]);
  /** Whether its strongest token is a whole word. @param {number} each */
  const isWhole = (each) => {
    const at = features.strongest[each][0]?.[0];
    return /^ \p{L}{3,}$/u.test(dictionary.tokenAt(at) ?? "") && !/^\p{L}/u.test(dictionary.tokenAt(at + 1) ?? "");
  };
  /** @type {{text: string, place: number[]}[]} */
  let labels = [];
  await context.watch([query.cell, renamed], () => {
    const found = search(dictionary, query.cell.value).results.map((each) => each.feature);
    const own = Object.keys(dictionary.names.latents).map(Number);
    const isWritten = (/** @type {number} */ each) => own.includes(each) || isWhole(each);
    labels = (query.cell.value ? found : [...own, ...Object.keys(names).map(Number), ...byPeak].filter(isWritten)).map(
      (each) => ({
        text: (dictionary.names.latents[each] ?? dictionary.wordsOf(each)[0] ?? "").slice(0, 20).padEnd(3),
        place: placeOf(each),
      }),
    );
    content.set({ ...content.value, selected: query.cell.value ? Int32Array.from(found) : null });
  });
  query.cell.listen(() => feature.set(search(dictionary, query.cell.value).results[0]?.feature ?? feature.value));
  map.marks.push((marker) => {
    const isInView = (/** @type {{place: number[]}} */ { place }) =>
      map.pixelOf(place).every((at, j) => at > [36, LIFT + 14][j] && at < map.size[j] - [36, 10][j]);
    const lift = LIFT / map.size[1] / map.view.value[2];
    const written = labels.filter(isInView).slice(0, WRITTEN);
    marker.names(written.map(({ text, place: [x, y] }) => ({ text, place: [x, y + lift] })));
    marker.picked(feature.value, []);
  });
  feature.follow(() => {
    map.at.set(placeOf(feature.value));
    map.reveal(feature.value);
    describe(
      map.canvas,
      `${dictionary.size} features. Picked: ${feature.value}, ${dictionary.labelOf(feature.value)}.`,
    );
    context.live({ features: grouped(dictionary.size) });
  });
  await map.start();
  const tools = div("word-tools", query.node, picker, originNote(dictionary).node);
  return [div("words", div("beside-card", map.figure.node, featureCard(context, dictionary, feature)), tools)];
}
