// Every example on a map that decodes.
import { areFilters, filterControls } from "../explore/filters.js";
import { gallery } from "../explore/gallery.js";
import { indicesWhere } from "../explore/geometry.js";
import { inBoth, isGroup, membersOf, passing } from "../explore/groups.js";
import { factSheet, neighbourStrip, pickedCell, pickedPictures } from "../explore/inspector.js";
import { explorePicker, isNewlyShown, openEncodings } from "../explore/loading.js";
import { sizesFor } from "../explore/looks.js";
import { followLassos, reportSelection, selectionCell } from "../explore/selection.js";
import { viewer } from "../explore/viewer.js";
import { changeSettings } from "../lecture/settings.js";
import { button, field } from "../parts/controls.js";
import { div, down, el, grouped, onPhone } from "../parts/dom.js";

/** @typedef {import("../data/cells.js").Cell<Group | null>} Chosen */

/** A width and a height, on a projector and on a phone. @type {Record<"image" | "table" | "signal", Record<"pointer" | "picked" | "facts", Size[]> & {map: number, middle: number}>} */
const SIZES = {
  image: {
    map: 36,
    middle: 21.5,
    pointer: [
      [13, 11.3],
      [13, 11.3],
    ],
    picked: [5, 5],
    facts: [[10.1, 12], 9],
  },
  table: {
    map: 27.5,
    middle: 30,
    pointer: [[14.6, 23.5], 16.5],
    picked: [[14.6, 23.5], 16.5],
    facts: [[14.6, 23.5], 5.8],
  },
  signal: { map: 27.5, middle: 30, pointer: [30, 7.1], picked: [30, 7.1], facts: [[14.6, 23.5], 5.8] },
};

/** @param {{name: string}} scene */
const isLinked = ({ name }) => name === "linked";

/** @param {Chosen} chosen */
function searchField(chosen) {
  const placeholder = "part of a name or text";
  const input = el("input", { type: "search", placeholder, maxlength: 200, spellcheck: "false" });
  input.addEventListener("input", () => chosen.set(input.value ? { search: input.value } : null));
  chosen.follow(() => {
    const text = chosen.value && "search" in chosen.value ? chosen.value.search : "";
    if (input.value !== text) input.value = text;
  });
  return field("Search", input);
}

/** @param {SceneContext} context */
export default async function (context) {
  const canCompare = context.outline.some(({ page, scenes }) => page === context.page && scenes.some(isLinked));
  if (isNewlyShown(context) && context.catalog.featured.length > 1 && canCompare) {
    changeSettings(context.page, { scene: "linked" });
    context.restart();
    return [];
  }
  const picker = explorePicker(context);
  const [opened] = await openEncodings(context, picker.summary());
  const { encoding } = opened;
  const picked = pickedCell(context, encoding);
  /** @type {Chosen} */
  const chosen = selectionCell(context, [encoding], (group) => isGroup(encoding, group));
  /** @type {import("../data/cells.js").Cell<import("../explore/groups.js").Condition[] | null>} */
  const filters = selectionCell(context, [encoding], (value) => areFilters(encoding, value), "filters");
  const sizes = sizesFor(encoding, SIZES);
  const onGroup = (/** @type {Group} */ group) => chosen.set(group);
  const view = await viewer(context, opened, {
    width: [sizes.map, 23.5],
    height: [26, 20],
    decoded: sizes.pointer,
    onGroup,
  });
  view.decoded.rename("Decoded at the pointer", "At the pointer");
  view.tools(["Move", "Lasso"]);
  const outlined = () => [chosen.value];
  followLassos(view, (lasso) => chosen.set(lasso), outlined);

  const title = "Selection";
  const selection = gallery(context, encoding, title, { width: [17, 23.5], across: [5, 7], lines: 3, picked });
  const clear = button("Clear", () => [chosen.set(null), filters.set(null)]);
  selection.pager.append(clear);
  context.watch([chosen, filters], async () => {
    const shown = await passing(encoding, filters.value ?? []);
    const members = chosen.value && (await membersOf(encoding, chosen.value, context.signal));
    const points = inBoth(encoding, members, shown);
    const heading = points ? `${grouped(points.length)} selected` : "Lasso some to see them here";
    clear.disabled = !points;
    view.select(members && points, shown);
    selection.show({ title: heading, points: points ?? indicesWhere(encoding.count, () => true) });
    if (points?.length === 1) picked.set(points[0]);
    await reportSelection(context, encoding, points);
  });

  const neighbours = neighbourStrip(context, view, picked, "Its nearest neighbours in the full code", {
    width: sizes.middle,
  });
  const filtering = filterControls(context, encoding, filters);
  view.map.frame.append(filtering.chips);
  const fields = div("fields", picker.node, ...view.fields, searchField(chosen), ...filtering.fields);
  await view.map.start();
  const [pictures, facts] = [
    pickedPictures(context, opened, picked, sizes.picked),
    factSheet(context, encoding, picked, sizes.facts),
  ];
  const panels = encoding.look.isOverlaid ? [...pictures, view.how, facts] : [view.how, ...pictures, facts];
  const inspecting = down(
    sizes.middle,
    onPhone(2, div("panels", view.decoded.node, ...panels)),
    onPhone(3, neighbours),
  );
  return [view.node, inspecting, down(17, onPhone(4, fields), onPhone(5, selection.node))];
}
