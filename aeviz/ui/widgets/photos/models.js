// Choosing the model of the Photos page, and the host's button that downloads one from Hugging Face.
import { Cell } from "../data/cells.js";
import { ask, messageOf } from "../data/server.js";
import { keep, kept } from "../data/storage.js";
import { button, buttons, note, select, textField } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { el, onPhone, percent } from "../parts/dom.js";
import { loadCodec, routeFor } from "./codecs.js";

const STABLE_DIFFUSION = "stabilityai/sd-vae-ft-mse";

/** The models that this browser has had downloaded. @returns {string[]} */
const downloaded = () => kept("downloaded models") ?? [];

/** @param {string} name @param {HTMLProgressElement} bar @param {HTMLElement} status @param {() => boolean} isWanted */
async function download(name, bar, status, isWanted) {
  while (isWanted()) {
    const response = await ask(routeFor("download", name), "");
    if (response.status !== 202) return keep("downloaded models", [...new Set([...downloaded(), name])]);
    const { working, fraction } = await response.json();
    status.textContent = fraction === null ? `${working}…` : `${working}: ${percent(fraction)}`;
    if (fraction === null) bar.removeAttribute("value");
    else bar.value = fraction;
  }
}

/** @param {(name: string) => void} onReady */
function offerDownload(onReady) {
  const wanted = new Cell(STABLE_DIFFUSION);
  const [bar, status] = [el("progress", { "aria-label": "Download", hidden: true }), el("p", { role: "status" })];
  const start = button("Download", fetchIt, { class: "primary" });
  const about = note(
    "Any autoencoder of diffusers. Stable Diffusion's is 335 MB, and is downloaded once. It runs on the machine " +
      "that serves this page, so your photo is sent there. Without a GPU each picture takes seconds.",
  );
  const name = textField("Name on Hugging Face", wanted, STABLE_DIFFUSION);
  const dialog = openDialog("A real model", about, name, bar, status, buttons(start));
  async function fetchIt() {
    const model = `hf:${wanted.value.trim().replace(/^(hf:|https:\/\/huggingface\.co\/)/, "") || STABLE_DIFFUSION}`;
    [start.disabled, bar.hidden] = [true, false];
    try {
      await download(model, bar, status, () => dialog.open);
      if (dialog.open) onReady(model);
      dialog.close();
    } catch (error) {
      status.textContent = messageOf(error);
      [start.disabled, bar.hidden] = [false, true];
    }
  }
}

/** The page's model, loaded, and the controls that change it. @param {SceneContext} context */
export async function spatialModel(context) {
  const { models, featured, server } = context.catalog;
  const fitting = models.filter(context.fits).sort((a, b) => Number(b.shipped) - Number(a.shipped));
  const names = () => [...fitting.map(({ name }) => name), ...(server?.isHost ? downloaded() : [])];
  const first = featured.find((name) => names().includes(name)) ?? names()[0];
  const cell = context.settings.cell("model", first, (name) => names().includes(name), true);
  context.settings.brought.add("model");
  cell.listen(context.restart);
  const titleOf = (/** @type {string} */ name) => fitting.find((each) => each.name === name)?.title ?? name.slice(3);
  const list = Object.assign(select("Model", cell, titleOf, names()), { hidden: names().length < 2 });
  const offer = () => offerDownload((name) => cell.set(name));
  const controls = [list, ...(server?.isHost ? [buttons(button("Download Stable Diffusion's VAE", offer))] : [])];
  context.pickers.push(...controls);
  if (!fitting.some(({ name, layers }) => name === cell.value && layers)) {
    context.placeholder(el("div", { class: "empty" }, el("p", { role: "status" }, `Opening ${titleOf(cell.value)}…`)));
  }
  return { codec: await loadCodec(context.catalog, cell.value), controls: controls.map((node) => onPhone(4, node)) };
}
