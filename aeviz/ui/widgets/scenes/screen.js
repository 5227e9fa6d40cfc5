// Fit on normal examples, choose a false-alarm rate, and see which others are odd, and where.
import { Cell } from "../data/cells.js";
import { askJson } from "../data/server.js";
import { brief } from "../explore/columns.js";
import { pathOf } from "../explore/encoding.js";
import { areFilters } from "../explore/filters.js";
import { gallery } from "../explore/gallery.js";
import { classGroups, groupName, inBoth, isGroup, membersOf, passing } from "../explore/groups.js";
import { factSheet, pickedCell } from "../explore/inspector.js";
import { explorePicker, openEncoding, openEncodings } from "../explore/loading.js";
import { rocChart, scoreChart } from "../explore/score-charts.js";
import { screenOnServer, storedScreening } from "../explore/screening.js";
import { original } from "../explore/thumbnails.js";
import { progressText } from "../explore/viewer.js";
import { EXPLAINERS } from "../explore/where.js";
import { settingsOf } from "../lecture/settings.js";
import { descending } from "../maths/arrays.js";
import { fileButton, note, select, sentence, stepper } from "../parts/controls.js";
import { div, down, grouped, onPhone } from "../parts/dom.js";

const [ALL, MAP] = ["all", "map"];

/** @param {number} rate */
const asPercent = (rate) => `${brief(100 * rate)}%`;

/** The groups that a label or a category of the metadata gives, by a key for links. @param {DatasetEncoding} encoding */
function classesOf(encoding) {
  const columns = encoding.columns.filter(
    ({ type, role }) => type === "category" && role !== "measure" && role !== "input",
  );
  return new Map(classGroups(columns).map((group) => [JSON.stringify(group), group]));
}

/** The key of the label that most examples have. @param {DatasetEncoding} encoding */
function commonest({ known: { labels }, about }) {
  const counts = about.words.labels.map(() => 0);
  for (const label of labels ?? []) if (label >= 0) counts[label]++;
  return counts.length ? JSON.stringify({ label: descending(counts)[0] }) : undefined;
}

/** What the Map scene has selected and filtered, if anything. @param {SceneContext} context @param {DatasetEncoding} encoding */
async function selectedOnMap({ page, signal }, encoding) {
  const {
    "explore.of": owner,
    "explore.chosen": chosen,
    "explore.filters": filters,
  } = /** @type {any} */ (settingsOf(page));
  if (owner !== encoding.about.key) return null;
  const members = isGroup(encoding, chosen) ? await membersOf(encoding, chosen, signal) : null;
  return inBoth(encoding, members, areFilters(encoding, filters) ? await passing(encoding, filters) : null);
}

/** The choice of what is normal. A static site has only all examples and each label. @param {SceneContext} context @param {DatasetEncoding} encoding */
async function normalChoice(context, encoding) {
  const { server } = context.catalog;
  const groups = new Map([...classesOf(encoding)].filter(([, group]) => server || "label" in group));
  const onMap = server && (await selectedOnMap(context, encoding));
  const names = new Map([[ALL, `all these ${encoding.noun}s`]]);
  if (onMap) names.set(MAP, `the ${grouped(onMap.length)} selected on Map`);
  for (const [key, group] of groups) names.set(key, groupName(encoding, group));
  const cell = context.settings.choice("normal", commonest(encoding) ?? ALL, [...names.keys()]);
  return {
    cell,
    node: select("Normal", cell, [...names.values()]),
    name: () => names.get(cell.value),
    /** @param {DatasetEncoding} scored @param {(progress: import("../explore/encoding.js").Progress) => void} onProgress */
    async screen(scored, onProgress) {
      const group = groups.get(cell.value);
      if (!server) return storedScreening(encoding, group && "label" in group ? group.label : "all");
      const points = group ? await membersOf(encoding, group, context.signal) : cell.value === MAP ? onMap : null;
      return screenOnServer(encoding, points, scored, context.signal, onProgress);
    },
  };
}

/** The choice of what is scored: the model's own examples, or an upload. A change builds the scene again. @param {SceneContext} context @param {DatasetEncoding} encoding */
async function scoredChoice(context, encoding) {
  const { summary } = encoding;
  const mayUpload = Boolean(context.catalog.server?.mayTrain);
  /** @type {Record<string, string>} */
  const offered = { "": `its own ${encoding.noun}s`, ...(mayUpload && (await askJson(pathOf(summary, "uploads")))) };
  const cell = context.settings.choice("upload", "", Object.keys(offered));
  context.settings.brought.add("upload");
  cell.listen(() => {
    context.settings.forget(["picked", "truth"]);
    context.restart();
  });
  /** @param {File} file */
  const send = async (file) =>
    cell.set((await askJson(pathOf(summary, `uploads?name=${encodeURIComponent(file.name)}`), file)).data);
  const upload = mayUpload && fileButton("Upload…", "", (file) => context.attempt(() => send(file)));
  const node = div("with-upload", select("Score", cell, Object.values(offered)), upload);
  context.pickers.push(node);
  return { upload: cell.value, node };
}

/** The choice of the class that is truly normal, for the ROC curve. It follows `normal` by name. @param {SceneContext} context @param {DatasetEncoding} scored @param {Awaited<ReturnType<typeof normalChoice>>} normal */
function truthChoice(context, scored, normal) {
  const groups = classesOf(scored);
  const [keys, names] = [[...groups.keys()], [...groups.values()].map((group) => groupName(scored, group))];
  const namesake = () => keys[names.indexOf(normal.name() ?? "")];
  const cell = context.settings.choice("truth", namesake() ?? commonest(scored) ?? "", ["", ...keys]);
  normal.cell.listen(() => cell.set(namesake() ?? cell.value));
  return {
    cell,
    node: keys.length > 0 && select("Truth", cell, ["none", ...names.map((name) => `all but ${name} are odd`)]),
    /** Whether a point is truly odd; undefined if it has no label. */
    async test() {
      const group = groups.get(cell.value);
      if (!group) return undefined;
      const [key, number] =
        "label" in group ? ["label", group.label] : "where" in group ? [group.where, group.among?.[0]] : [""];
      const { values } = await scored.column(key).load();
      return (/** @type {number} */ point) => (Number.isNaN(values[point]) ? undefined : values[point] !== number);
    },
  };
}

/** @param {SceneContext} context */
export default async function (context) {
  const picker = explorePicker(context);
  picker.cell.listen(() => context.settings.forget(["upload"]));
  const [{ encoding }] = await openEncodings(context, picker.summary());
  const { upload, node: scoring } = await scoredChoice(context, encoding);
  const scored = upload ? await openEncoding(context, encoding.summary, upload) : encoding;
  const normal = await normalChoice(context, encoding);
  const truth = truthChoice(context, scored, normal);
  const rate = context.settings.choice("rate", 0.01, context.given.rates);
  const picked = pickedCell(context, scored);
  /** @type {Cell<import("../explore/screening.js").Screening | null>} */
  const screening = new Cell(null);

  const [told, caveat, located] = [sentence(), note(), note("", { role: "status" })];
  told.node.setAttribute("role", "status");
  const [scores, roc] = [scoreChart([33, 23.5], [9.8, 11]), rocChart([20, 23.5], [11.4, 15])];
  const size = { width: /** @type {Size} */ ([33, 23.5]), across: /** @type {Size} */ ([7, 4]), lines: 2 };
  const oddest = gallery(context, scored, "The oddest", { ...size, picked, captions: 2 });
  let isFresh = picked.value === 0;
  context.watch([normal.cell], async (isStale) => {
    screening.set(null);
    told.say("");
    const found = await normal.screen(scored, (progress) => told.say(progressText(progress)));
    if (isStale()) return;
    if (isFresh) picked.set(found.order[0]);
    isFresh = true;
    screening.set(found);
  });
  const results = [scores.node, oddest.node, roc.node];
  context.watch([screening, rate, truth.cell], async () => {
    const isOdd = await truth.test();
    const found = screening.value;
    for (const node of results) node.classList.toggle("outdated", !found);
    if (!found) return;
    const { order, normal: known } = found;
    const threshold = found.thresholds[rate.options.indexOf(rate.value)];
    const scoreAt = (/** @type {number} */ place) => found.scores[order[place]];
    const isFlagged = (/** @type {number} */ place) => scoreAt(place) > threshold;
    const flagged = order.filter((_, place) => isFlagged(place));
    const byChance = `If all were normal, about ${brief(rate.value * order.length, 2)} would be.`;
    told.say(`{gap|${grouped(flagged.length)}} of ${scored.counted(order.length)} flagged. ${byChance}`);
    context.live({ flagged: grouped(flagged.length), rate: asPercent(rate.value) });
    const isTooFew = rate.value * (known.length + 1) < 1;
    caveat.textContent = isTooFew
      ? `With ${grouped(known.length)} normal ones, so low a rate is an extrapolation.`
      : "";
    scores.draw(found, threshold, isOdd);
    roc.draw(found, flagged, isOdd, rate);
    oddest.show({
      title: "The oddest first, with their scores",
      points: order,
      under: (place) => [`${isFlagged(place) ? "⚑ " : ""}${brief(scoreAt(place))}`, scored.labelOf(order[place])],
      isMarked: isFlagged,
      scores: { score: scoreAt, flagged: (place) => String(isFlagged(place)) },
    });
  });

  const where = EXPLAINERS[encoding.summary.kind.name](
    "Where it is odd",
    [
      [21.5, 23.5],
      [17.6, 16],
    ],
    encoding.kind,
  );
  context.watch([screening, picked], async (isStale) => {
    const [found, point] = [screening.value, picked.value];
    if (!found) return;
    const [x, [parts, expected]] = await Promise.all([original(scored, point), found.reasonsOf(point)]);
    if (!isStale()) located.textContent = where.show(x, expected, parts);
  });

  const fields = div("fields", picker.node, normal.node, scoring, truth.node);
  return [
    down(20, fields, stepper("False alarms", rate, asPercent), caveat, onPhone(4, roc.node)),
    down(33, onPhone(1, told.node), onPhone(1, scores.node), onPhone(2, oddest.node)),
    down(
      21.5,
      ...[where.node, located, factSheet(context, scored, picked, [[21.5, 23.5], 7])].map((node) => onPhone(3, node)),
    ),
  ];
}
