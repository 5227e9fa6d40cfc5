// Two models of the same examples: what is selected on one map lights up on both.
import { Cell } from "../data/cells.js";
import { Problem } from "../data/server.js";
import { gallery } from "../explore/gallery.js";
import { inOther, isGroup, membersOf } from "../explore/groups.js";
import { neighbourStrip, pickedCell } from "../explore/inspector.js";
import { explorePicker, isExplorable, openEncodings } from "../explore/loading.js";
import { followLassos, reportSelection, selectionCell } from "../explore/selection.js";
import { progressText, viewer } from "../explore/viewer.js";
import { mean } from "../maths/arrays.js";
import { button, sentence } from "../parts/controls.js";
import { div, down, fixed, grouped, onPhone } from "../parts/dom.js";

/** @typedef {{side: number, group: Group} | null} Chosen */

/** @param {SceneContext} context */
function twoModels(context) {
  const { featured } = context.catalog;
  const left = explorePicker(context, isExplorable(context), { label: "Left model" });
  const own = left.summary();
  /** @type {Fits} */
  const isOther = (model) =>
    isExplorable(context)(model) &&
    model !== own &&
    (model.dataKey === own.dataKey || [model, own].every(({ name }) => featured.includes(name)));
  if (!context.catalog.models.some(isOther)) {
    const advice = context.catalog.server ? " Train a second one on them, or give two to aeviz.show([a, b])." : "";
    throw new Problem(`No other model here has the data of ${own.title}.${advice}`);
  }
  const right = explorePicker(context, isOther, { key: "right", label: "Right model" });
  // The scene's own words go by the left model, and are true only of the pair that the page names first.
  const [first, second] = context.given.models;
  context.showing(own.name === first && right.summary().name !== second ? right.summary() : own);
  return [left, right];
}

/** @param {SceneContext} context */
export default async function (context) {
  const pickers = twoModels(context);
  const opened = await openEncodings(context, ...pickers.map((picker) => picker.summary()));
  const encodings = opened.map(({ encoding }) => encoding);
  const [left, right] = encodings;
  if (left.about.images !== right.about.images) throw new Problem("These two models are not shown on the same data.");
  /** @param {any} value */
  const isChoice = (value) => [0, 1].includes(value.side) && isGroup(encodings[value.side], value.group);
  /** @type {Cell<Chosen>} */
  const chosen = selectionCell(context, encodings, isChoice);
  /** @type {Cell<Record<string, Float32Array> | null>} */
  const changes = new Cell(null);
  const picked = [pickedCell(context, left), new Cell(-1)];
  /** @param {number} side that was picked on */
  const link = (side) => {
    const [same = -1] = inOther(encodings[side], encodings[1 - side], Int32Array.of(picked[side].value));
    if (side === 0 || same >= 0) picked[1 - side].set(same);
  };
  for (const [side, cell] of picked.entries()) cell.listen(() => link(side));
  link(0);

  /** @param {import("../explore/loading.js").Opened} each @param {number} side */
  const viewOf = (each, side) => {
    const [title, prefix] = side ? ["Right map", "right "] : ["Left map", ""];
    const onGroup = (/** @type {Group} */ group) => chosen.set({ side, group });
    return viewer(context, each, { width: [29.5, 23.5], height: [17, 14], title, prefix, onGroup });
  };
  const views = await Promise.all(opened.map(viewOf));
  for (const [side, view] of views.entries()) {
    view.tools(["Move", "Lasso"], "Lasso");
    const outlined = () => (chosen.value?.side === side ? [chosen.value.group] : []);
    followLassos(view, (group) => chosen.set({ side, group }), outlined);
  }

  const told = sentence();
  const title = "Neighbours changed most";
  const listed = gallery(context, left, title, { width: [15, 23.5], across: [4, 7], lines: [5, 2], picked: picked[0] });
  const clear = button("Clear", () => chosen.set(null));
  listed.pager.append(clear);
  const compare = async () => {
    const name = `changes/${encodeURIComponent(right.summary.name)}`;
    const found = await left.part(name, context.signal, (done) => told.node.replaceChildren(progressText(done)));
    if (picked[0].value === 0) picked[0].set(found.ranked[0]);
    changes.set(found);
  };
  context.attempt(compare, "changes", context.restart);
  context.watch([chosen, changes], async () => {
    const { side = 0, group = null } = chosen.value ?? {};
    const points = group && (await membersOf(encodings[side], group, context.signal));
    const both = encodings.map((encoding) => points && inOther(encodings[side], encoding, points));
    for (const [j, view] of views.entries()) view.select(both[j]);
    clear.disabled = !points;
    const live = encodings[side].about.reports ? side : 1 - side;
    await reportSelection(context, encodings[live], both[live]);
    if (!changes.value) return;
    const { kept, ranked } = changes.value;
    const among = both[0] && new Set(both[0]);
    const order = among
      ? [...new Set([...ranked.filter((i) => among.has(i)), ...[...among].sort((a, b) => kept[a] - kept[b])])]
      : [...ranked];
    const compared = order.filter((i) => kept[i] >= 0);
    const counts = among ? compared.map((i) => kept[i]) : kept.filter((count) => count >= 0);
    const isSample = counts.length < (among?.size ?? left.about.total);
    const all = among ? `These ${grouped(among.size)}` : `The ${left.noun}s`;
    const who = isSample ? `A sample of ${grouped(counts.length)}` : all;
    if (counts.length)
      told.say(`${who} keep {code|${fixed(mean(counts), 1)}} of their 10 nearest neighbours, on average.`);
    else told.say(among?.size ? "None of these is in the sample that was compared." : "Nothing is selected.");
    listed.show({ title, points: compared, scores: { "neighbours kept": (place) => kept[compared[place]] } });
  });

  await Promise.all(views.map(({ map }) => map.start()));
  const sides = views.map((view, side) => {
    const fields = div("fields in-line", pickers[side].node, ...view.fields);
    pickers[side].node.hidden = false; // it also says which model this is
    const title = `The picked ${left.noun} and its neighbours, ${side ? "right" : "left"}`;
    const strip = neighbourStrip(context, view, picked[side], title, { width: [29.5, 23.5], withItself: true });
    return down(29.5, fields, view.node, onPhone(2, strip));
  });
  return [sides[0], down(15, onPhone(1, told.node), onPhone(1, listed.node)), sides[1]];
}
