// What is selected on a map. The screen, Python's `view.selection` and the browser's other tabs hold the same selection.
import { ask, BASE, send } from "../data/server.js";
import { colours } from "../parts/theme.js";
import { pathOf } from "./encoding.js";
import { isLine } from "./geometry.js";

/** Tells Python what this tab shows. @type {() => Promise<unknown>} */
let tellPython = async () => {};
/** One request at a time, so that the newest arrives last. @type {Promise<unknown>} */
let sending = Promise.resolve();
const sendInTurn = () => (sending = sending.then(tellPython, tellPython));
let hasSelection = false;
addEventListener("focus", () => hasSelection && sendInTurn().catch(() => {})); // another tab may have replaced it

/** The settings that a scene of this tab has held. */
const held = new Set();

/** Points of a model that `aeviz.show` was not given are none of Python's rows. @param {SceneContext} context @param {DatasetEncoding} [encoding] @param {Int32Array | null} [points] */
export function reportSelection({ catalog: { featured, server }, signal }, encoding, points) {
  if (signal.aborted || !server?.isHost) return;
  const clear = () => Promise.all(featured.map((name) => send(pathOf({ name }, "selection"), new Int32Array())));
  hasSelection = Boolean(points);
  tellPython = points && encoding?.about.reports ? () => ask(encoding.path("selection"), points.slice()) : clear;
  return sendInTurn();
}

/** A setting that says what is selected. A new tab of the same scene and models starts with it. @template T @param {SceneContext} context @param {DatasetEncoding[]} encodings @param {(value: any) => boolean} valid */
export function selectionCell(context, encodings, valid, name = "chosen") {
  const cell = context.settings.cell(name, /** @type {T | null} */ (null), (kept) => kept === null || valid(kept));
  if (!encodings.some(({ about }) => about.reports)) return cell;
  const channel = new BroadcastChannel([BASE, context.scene, name, ...encodings.map(({ about }) => about.key)].join());
  context.signal.addEventListener("abort", () => channel.close());
  let isReceiving = false;
  channel.onmessage = ({ data }) => {
    if (data === "ask") return channel.postMessage(cell.value);
    isReceiving = true;
    cell.set(data);
    isReceiving = false;
  };
  cell.listen(() => isReceiving || channel.postMessage(cell.value), context.signal);
  if (!context.signal.aborted) channel.postMessage(!held.has(name) && !cell.value ? "ask" : cell.value);
  held.add(name);
  return cell;
}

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
