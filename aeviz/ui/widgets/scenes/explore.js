// Every image on a map that decodes.
import { gallery } from "../explore/gallery.js";
import { indicesWhere } from "../explore/geometry.js";
import { isGroup, membersOf } from "../explore/groups.js";
import { inspector, neighbourStrip, pickedCell } from "../explore/inspector.js";
import { explorePicker, isNewlyShown, openEncodings } from "../explore/loading.js";
import { followLassos, reportSelection, selectionCell } from "../explore/selection.js";
import { viewer } from "../explore/viewer.js";
import { changeSettings } from "../lecture/settings.js";
import { button, field } from "../parts/controls.js";
import { div, down, el, grouped, onPhone } from "../parts/dom.js";

/** @typedef {import("../data/cells.js").Cell<Group | null>} Chosen */

/** @param {{name: string}} scene */
const isLinked = ({ name }) => name === "linked";

/** @param {Chosen} chosen */
function searchField(chosen) {
  const placeholder = "part of a file name";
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
  const onLabel = (/** @type {number} */ label) => chosen.set({ label });
  const view = await viewer(context, opened, { width: [36, 23.5], height: [26, 20], decoded: [13, 9], onLabel });
  view.decoded.rename("Decoded at the pointer", "At the pointer");
  view.tools(["Move", "Lasso"]);
  const outlined = () => [chosen.value];
  followLassos(view, (lasso) => chosen.set(lasso), outlined);

  const title = "Selection";
  const selection = gallery(context, encoding, title, { width: [17, 23.5], across: [5, 7], lines: [4, 3], picked });
  const clear = button("Clear", () => chosen.set(null));
  selection.pager.append(clear);
  context.watch([chosen], async () => {
    const points = chosen.value && (await membersOf(encoding, chosen.value, context.signal));
    const heading = points ? `${grouped(points.length)} selected` : "Lasso some to see them here";
    clear.disabled = !points;
    view.select(points);
    selection.show({ title: heading, points: points ?? indicesWhere(encoding.count, () => true) });
    if (points?.length === 1) picked.set(points[0]);
    await reportSelection(context, encoding, points);
  });

  const neighbours = neighbourStrip(context, view, picked, "Its nearest neighbours in the full code", [21.5, 23.5]);
  const fields = div("fields", picker.node, ...view.fields, searchField(chosen));
  await view.map.start();
  const decoding = div("decoding", view.decoded.node, view.how);
  const inspecting = down(21.5, decoding, onPhone(1, inspector(context, opened, picked, 5)), onPhone(2, neighbours));
  return [view.node, inspecting, down(17, onPhone(3, fields), onPhone(4, selection.node))];
}
