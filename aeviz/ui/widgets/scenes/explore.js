// Every image on a map that decodes.

import { afterPaint } from "../data/pacing.js";
import { gallery } from "../explore/gallery.js";
import { those } from "../explore/geometry.js";
import { isGroup, membersOf } from "../explore/groups.js";
import { inspector, neighbourStrip, pickedCell } from "../explore/inspector.js";
import { explorePicker, isNewlyShown, whenEncoded } from "../explore/loading.js";
import { followLassos, report } from "../explore/selection.js";
import { viewer } from "../explore/viewer.js";
import { button } from "../parts/controls.js";
import { down, el, grouped, onPhone } from "../parts/dom.js";

/** @typedef {import("../data/cells.js").Cell<import("../explore/groups.js").Group | null>} Chosen */

/** @param {Chosen} chosen */
function searchField(chosen) {
  const input = el("input", {
    type: "search",
    placeholder: "part of a file name",
    maxlength: 200,
    spellcheck: "false",
  });
  input.addEventListener("input", () => chosen.set(input.value ? { search: input.value } : null));
  const show = () => {
    const text = chosen.value && "search" in chosen.value ? chosen.value.search : "";
    if (input.value !== text) input.value = text;
  };
  chosen.listen(show);
  show();
  return el("label", { class: "field" }, el("span", {}, "Search"), input);
}

/** An empty stage that presses another scene's tab, if the page has it. @param {import("../lecture/context.js").SceneContext} context @param {string} scene */
function onToScene(context, scene) {
  const tab =
    context.around.outline.find(({ page }) => page === context.page)?.scenes.findIndex(({ name }) => name === scene) ??
    -1;
  if (tab < 0) return null;
  const node = el("div");
  context.attempt(() =>
    afterPaint().then(() => node.closest("main")?.querySelector(".tabs")?.querySelectorAll("button")[tab].click()),
  );
  return node;
}

/** @param {import("../lecture/context.js").SceneContext} context */
export default async function (context) {
  const pair = isNewlyShown(context) && context.catalog.featured.length > 1 && onToScene(context, "linked");
  if (pair) return [pair];
  const picker = explorePicker(context);
  return whenEncoded(context, [picker.summary()], async (opened) => {
    const { encoding } = opened;
    const picked = pickedCell(context, encoding);
    /** @type {Chosen} */
    const chosen = context.cell("chosen", null, (group) => group === null || isGroup(encoding, group));
    const size = /** @type {[number, number][]} */ ([
      [36, 23.5],
      [26, 20],
    ]);
    const view = await viewer(context, opened, { size, decoded: [13, 9], onLabel: (label) => chosen.set({ label }) });
    view.decoded.rename("Decoded at the pointer", "At the pointer");
    view.tools(["Move", "Lasso"]);
    followLassos(
      view,
      (lasso) => chosen.set(lasso),
      () => [chosen.value],
    );

    const selection = gallery(context, encoding, "Selection", {
      width: [17, 23.5],
      across: [5, 7],
      lines: [4, 3],
      picked,
    });
    const clear = button("Clear", () => chosen.set(null));
    selection.pager.append(clear);
    let isTouched = false;
    context.watch([chosen], async () => {
      const points = chosen.value && (await membersOf(encoding, chosen.value, context.signal));
      const title = points ? `${grouped(points.length)} selected` : "Lasso some to see them here";
      clear.disabled = !points;
      view.select(points);
      selection.show({ title, points: points ?? those(encoding.count, () => true) });
      if (points?.length === 1) picked.set(points[0]);
      if (points || isTouched) await report(encoding, points);
      isTouched = true;
    });

    const neighbours = neighbourStrip(context, view, picked, "Its nearest neighbours in the full code", [21.5, 23.5]);
    const fields = [picker.node, view.layoutField, view.latentFields, view.colourField];
    await view.map.start();
    return [
      view.node,
      down(
        21.5,
        el("div", { class: "decoding" }, view.decoded.node, view.how),
        onPhone(1, inspector(context, opened, picked, 5)),
        onPhone(2, neighbours),
      ),
      down(17, onPhone(3, el("div", { class: "fields" }, ...fields, searchField(chosen))), onPhone(4, selection.node)),
    ];
  });
}
