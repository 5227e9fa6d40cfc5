// What is selected on a map: it is lit there, and Python is told of it.
import { ask } from "../data/server.js";
import { colours } from "../parts/theme.js";
import { isLine } from "./geometry.js";

/** @typedef {import("./groups.js").Group} Group */

/** For `view.selection` in a notebook. @param {import("./encoding.js").DatasetEncoding} encoding @param {Int32Array | null} points */
export const report = (encoding, points) =>
  encoding.about.reports && ask(encoding.path("selection"), (points ?? new Int32Array()).slice());

/** Takes the lines that are drawn on a map as lassos, and outlines those of `groups` that belong to its layout. @param {import("./viewer.js").Viewer} viewer @param {(lasso: Group) => void} onLasso @param {() => (Group | null)[]} groups */
export function followLassos({ map, layout }, onLasso, groups) {
  map.onLine = (lasso) => isLine(lasso, 3) && onLasso({ lasso, on: layout.value.id });
  map.marks.push((marker) => {
    for (const group of groups()) {
      if (!group || !("lasso" in group) || group.on !== layout.value.id) continue;
      marker.line([...group.lasso, ...group.lasso.slice(0, 2)], colours.ink, 1.5);
    }
  });
}
