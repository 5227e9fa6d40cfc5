// The visitor's digit for a Python page: `current_digit` in aeviz/ui/kit.py.
import { packPixels } from "../data/bytes.js";
import { restoreDigit } from "../data/digit.js";
import { limits } from "../data/limits.js";
import { Tasks } from "../data/tasks.js";
import { SceneContext } from "../lecture/context.js";
import { Notices } from "../lecture/notices.js";
import { styleSheets } from "../lecture/slide.js";
import { loadCatalog } from "../models/catalog.js";
import { holdDialogs } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { digitInput } from "../parts/input.js";
import { applyTheme } from "../parts/theme.js";
import { isDark } from "./streamlit.js";

/** @typedef {{parentElement: ShadowRoot, data: Uint8Array, setStateValue: (name: string, value: string) => void}} Component */

/** @type {{component: Component, context?: SceneContext} | undefined} */
let shown;

/** Streamlit calls this at every rerun. A pad that is already up stays as it is. @param {Component} component */
export async function mount(component) {
  const { parentElement } = component;
  if (shown?.component.parentElement === parentElement) return Object.assign(shown, { component });
  shown?.context?.stop();
  /** @type {NonNullable<typeof shown>} */
  const mine = { component };
  shown = mine;
  const [catalog, sheets] = await Promise.all([loadCatalog(), styleSheets()]);
  restoreDigit();
  const [root, notices] = [el("div", { class: "aeviz inset" }), new Notices()];
  applyTheme(root, isDark(parentElement) ? "dark" : "light");
  mine.context = new SceneContext("pad", "pad", {}, catalog, { tasks: new Tasks(notices.set) });
  const input = digitInput(mine.context);
  /** The digit that Python has. @type {unknown} */
  let known = limits.FIRST_DIGIT;
  mine.context.watch([input.cell, input.drawing], async () => {
    if (input.drawing.value || input.cell.value === known) return; // a value reruns the page, and closes its dialogs
    known = input.cell.value;
    mine.component.setStateValue("pixels", packPixels(await input.pixels()));
  });
  if (!JSON.parse(new TextDecoder().decode(component.data)).pad) return;
  parentElement.adoptedStyleSheets = sheets;
  root.append(input.node, notices.node);
  parentElement.append(root);
  holdDialogs(root);
}
