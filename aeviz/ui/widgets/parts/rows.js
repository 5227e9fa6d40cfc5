// A picture of several rows, each with its name beside it.
import { el } from "./dom.js";
import { units } from "./theme.js";

/** @param {{node: HTMLElement, canvas: HTMLCanvasElement}} grid @param {Size} width of the names */
export function labelledRows(grid, width) {
  const list = el("ol", { class: "row-names", style: `--width:${units(width)}` });
  return {
    node: el("div", { class: "rows" }, list, grid.node),
    /** @param {[string, string, boolean][]} names each with a remark, and whether the row does anything */
    name: (names) =>
      list.replaceChildren(
        ...names.map(([text, remark, live]) =>
          el("li", { class: !live && "idle" }, el("b", {}, text), el("span", { class: "value" }, remark)),
        ),
      ),
  };
}
