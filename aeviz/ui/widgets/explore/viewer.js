// A map with what every scene gives it: a choice of layout and colours, and the picture that is decoded at the pointer.
import { Cell } from "../data/cells.js";
import { Problem } from "../data/server.js";
import { descending, median, range, row } from "../maths/arrays.js";
import { axisLabel } from "../models/axes.js";
import { button, note, select } from "../parts/controls.js";
import { el, grouped, percent, symbolOf } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { colouringsOf, keyOf } from "./colourings.js";
import { embeddedLayout, linearLayout } from "./layouts.js";
import { PointMap } from "./map.js";

/** @typedef {import("./map.js").Content} Content */

const [MAX_NAMED, SAMPLED] = [30, 4000];

/** "70,000 digits". @param {DatasetEncoding} encoding @param {number} count */
export const imagesOf = ({ summary: { noun }, about }, count) =>
  `${grouped(count)} ${!about.name || /\d$/.test(noun) ? "image" : noun}${count === 1 ? "" : "s"}`;

/** @param {import("./encoding.js").Progress} progress */
export const progressText = ({ working, fraction }) =>
  fraction === null ? `${working}…` : `${working}: ${percent(fraction)}`;

/** Each class's name at the median of its points. @param {Content} content */
function classNames({ layout: { points }, colouring: { shades, names = [] } }) {
  if (names.length > MAX_NAMED) return [];
  const some = range(Math.min(SAMPLED, shades.length)).map((n, _, all) => Math.floor((n * shades.length) / all.length));
  return names.flatMap((name, shade) => {
    const own = some.filter((i) => shades[i] === shade);
    const along = (/** @type {number} */ j) => Float32Array.from(own, (i) => points[2 * i + j]);
    return own.length ? [{ text: name.slice(0, 20), place: [median(along(0)), median(along(1))] }] : [];
  });
}

/** The settings that choose a layout, and their controls. @param {SceneContext} context @param {import("./loading.js").Opened} opened @param {string} prefix */
function layoutChoice(context, { encoding, names }, prefix) {
  const { width } = encoding;
  const offered = ["embedding", "pca", "latents"].slice(0, width > 1 ? 3 : 2);
  const kind = context.settings.choice(`${prefix}layout`, ["pca", "latents"][width - 1] ?? "embedding", offered);
  const bySpread = descending(row(encoding.basis, 1, width));
  const widest = bySpread.slice(0, 2).sort((a, b) => a - b);
  const latents = width > 1 ? context.settings.twoOf([`${prefix}x`, `${prefix}y`], widest, range(width)) : [];
  const labels = range(width).map((latent) => axisLabel({ latent, names }));
  const pair = el("div", { class: "axes" }, ...latents.map((cell, j) => select(["Across", "Up"][j], cell, labels)));
  kind.follow(() => (pair.hidden = kind.value !== "latents" || width === 2));
  return { kind, latents, fields: [select("Layout", kind, ["t-SNE", "PCA", "two latents"]), pair] };
}

/**
 * @param {SceneContext} context @param {import("./loading.js").Opened} opened
 * @param {object} options without `decoded`, the decoded picture is set into the map's corner
 * @param {Size} options.width @param {Size} options.height @param {Size} [options.decoded] @param {string} [options.title] @param {string} [options.prefix] of its settings
 * @param {(label: number) => void} [options.onLabel] when it is pressed in the key
 */
export async function viewer(context, opened, { width, height, decoded: side, title = "Map", prefix = "", onLabel }) {
  const { encoding, model } = opened;
  const { kind, latents, fields } = layoutChoice(context, opened, prefix);
  const options = colouringsOf(encoding, opened.names);
  const keys = options.map(({ key }) => key);
  const colour = context.settings.choice(`${prefix}colour`, keys[0], keys);
  const coloured = () => options[keys.indexOf(colour.value)];
  const layout = new Cell(linearLayout(encoding, "pca"));
  /** @type {Cell<Content>} */
  const content = new Cell({ layout: layout.value, colouring: coloured().make(), selected: null });
  /** @param {Partial<Content>} changes */
  const change = (changes) => content.set({ ...content.value, ...changes });
  layout.listen(() => change({ layout: layout.value }));

  const map = new PointMap(context, encoding, content, title, [width, height], prefix);
  const { count, total } = encoding.about;
  const sample = `A fair sample: ${grouped(count)} of ${imagesOf(encoding, total)}`;
  map.figure.rename(title, count < total ? sample : imagesOf(encoding, count));
  const key = el("div", { class: "key", tabindex: 0, role: "group", "aria-label": "Key" });
  const status = el("p", { class: "status" });
  map.frame.append(status);
  map.figure.node.append(key);
  colour.listen(() => change({ colouring: coloured().make() }));
  colour.follow(() => {
    const onPress = colour.value === "label" ? onLabel : undefined;
    key.replaceChildren(...keyOf(content.value.colouring, coloured().name, onPress));
  });

  /** @type {ReturnType<typeof classNames>} */
  let written = [];
  content.follow(() => {
    map.frame.classList.toggle("with-axes", Boolean(content.value.layout.axes));
    written = colour.value === "label" && !content.value.layout.axes ? classNames(content.value) : [];
  });
  map.marks.push((marker) => map.view.value[2] < 3 && marker.names(written));

  // The embedding may take minutes, during which the page is not busy and PCA stands in.
  let asking = new AbortController();
  context.signal.addEventListener("abort", () => asking.abort());
  /** @returns {Promise<void>} */
  const embed = () =>
    new Promise((resolve) => {
      const { signal } = asking;
      let waited = false;
      /** @param {string} text */
      const meanwhile = (text) => {
        if (signal.aborted) return;
        if (!waited && layout.value.id !== "pca") layout.set(linearLayout(encoding, "pca"));
        status.textContent = `PCA for now. ${text}`;
        waited = true;
        resolve();
      };
      embeddedLayout(encoding, signal, (progress) => meanwhile(progressText(progress)))
        .then((embedded) => {
          if (signal.aborted) return;
          status.textContent = "";
          layout.set(embedded);
          if (waited) map.showAll();
        })
        .catch((error) => (signal.aborted || error instanceof Problem ? meanwhile(error.message) : reportError(error)))
        .finally(resolve);
    });
  for (const cell of [kind, ...latents]) cell.listen(map.showAll);
  await context.watch([kind, ...latents], async () => {
    asking.abort();
    asking = new AbortController();
    status.textContent = "";
    if (kind.value === "embedding") return embed();
    const id = kind.value === "pca" ? "pca" : latents.map(({ value }) => value).join(" ");
    layout.set(linearLayout(encoding, id));
  });

  const [decoded, how] = [picture(`${prefix ? `${title}: d` : "D"}ecoded at the pointer`, side ?? 3.8), note()];
  symbolOf("decoder", decoded.node);
  if (!side) map.frame.append(Object.assign(decoded.node, { className: "corner bare" }));
  /** A scene may decode something else, such as a place on a path. */
  const source = { codeAt: () => layout.value.codeAt(map.at.value) };
  context.watch([map.at, layout], async () => {
    const { z, label } = source.codeAt();
    decoded.show(await model.decode(z, label), model.shape);
    if (how.textContent !== layout.value.how) decoded.canvas.title = how.textContent = layout.value.how;
  });

  return {
    map,
    layout,
    decoded,
    how,
    source,
    node: map.figure.node,
    fields: [...fields, select("Colour", colour, (key) => options[keys.indexOf(key)].name)],
    /** @param {Int32Array | null} selected */
    select: (selected) => change({ selected }),
    /** Buttons that say what a drag does. The first moves the map, and the others draw. @param {string[]} names @param {string} usual */
    tools(names, usual = names[0]) {
      const tool = context.settings.choice(`${prefix}tool`, usual, names);
      const nodes = names.map((name) => button(name, () => tool.set(name)));
      tool.follow(() => {
        for (const node of nodes) node.setAttribute("aria-pressed", String(node.textContent === tool.value));
        map.canvas.classList.toggle("moves", tool.value === names[0]);
      });
      map.draws = () => tool.value !== names[0];
      const modes = el("div", { class: "modes", role: "group", "aria-label": "A drag will" }, ...nodes);
      map.figure.node.firstElementChild?.append(modes);
      return tool;
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof viewer>>} Viewer */
