// A map with what every scene gives it: a choice of layout and colours, and what is decoded at the pointer.
import { Cell } from "../data/cells.js";
import { Problem } from "../data/server.js";
import { descending, median, range, row } from "../maths/arrays.js";
import { axisLabel } from "../models/axes.js";
import { renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { describe } from "../parts/alternatives.js";
import { button, note, select } from "../parts/controls.js";
import { el, grouped, percent, symbolOf } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { colourColumns, colouringOf, keyOf } from "./colourings.js";
import { hoverCard } from "./facts.js";
import { embeddedLayout, linearLayout } from "./layouts.js";
import { PointMap } from "./map.js";

/** @typedef {import("./map.js").Content & {colouring: import("./colourings.js").Colouring}} Content */

const [MAX_NAMED, SAMPLED] = [30, 4000];
const LAYOUTS = ["t-SNE", "PCA", "two latents"];

/** @param {import("./encoding.js").Progress} progress */
export const progressText = ({ working, fraction }) =>
  fraction === null ? `${working}…` : `${working}: ${percent(fraction)}`;

/** Each class's name at the median of its points. @param {Content} content */
function classNames({ layout: { points }, colouring: { shades, names = [] }, shown }) {
  if (names.length > MAX_NAMED) return [];
  const count = (shown ?? shades).length;
  const places = range(Math.min(SAMPLED, count)).map((n, _, all) => Math.floor((n * count) / all.length));
  const some = places.map((n) => shown?.[n] ?? n);
  return names.flatMap((name, shade) => {
    const own = some.filter((i) => shades[i] === shade);
    const along = (/** @type {number} */ j) => Float32Array.from(own, (i) => points[2 * i + j]);
    return own.length ? [{ text: name.slice(0, 20), place: [median(along(0)), median(along(1))] }] : [];
  });
}

/** A list whose options follow the latents' names. @template T @param {SceneContext} context @param {string} label @param {Cell<T> & {options: T[]}} cell @param {(value: T) => string} nameOf */
function namedSelect(context, label, cell, nameOf) {
  const node = select(label, cell, nameOf);
  const rename = () => [...node.querySelectorAll("option")].map((option, i) => (option.text = nameOf(cell.options[i])));
  renamed.listen(rename, context.signal);
  return node;
}

/** The settings that choose a layout, and their controls. @param {SceneContext} context @param {import("./loading.js").Opened} opened @param {string} prefix @param {string} [usual] */
function layoutChoice(context, { encoding, names }, prefix, usual) {
  const { width } = encoding;
  const offered = ["embedding", "pca", "latents"].slice(0, width > 1 ? 3 : 2);
  const first = ["pca", "latents"][width - 1] ?? usual ?? "embedding";
  const kind = context.settings.choice(`${prefix}layout`, first, offered);
  const bySpread = descending(row(encoding.basis, 1, width));
  const widest = bySpread.slice(0, 2).sort((a, b) => a - b);
  const latents = width > 1 ? context.settings.twoOf([`${prefix}x`, `${prefix}y`], widest, range(width)) : [];
  const nameOf = (/** @type {number} */ latent) => axisLabel({ latent, names });
  const lists = latents.map((cell, j) => namedSelect(context, ["Across", "Up"][j], cell, nameOf));
  const pair = el("div", { class: "axes" }, ...lists);
  kind.follow(() => (pair.hidden = kind.value !== "latents" || width === 2));
  return { kind, latents, fields: [select("Layout", kind, LAYOUTS), pair] };
}

/**
 * @param {SceneContext} context @param {import("./loading.js").Opened} opened
 * @param {object} options without `decoded`, a width and a height, what is decoded is set into the map's corner
 * @param {Size} options.width @param {Size} options.height @param {Size[]} [options.decoded] @param {string} [options.title] @param {string} [options.prefix] of its settings
 * @param {string} [options.usual] layout @param {(group: Group) => void} [options.onGroup] when a class is pressed in the key
 */
export async function viewer(context, opened, options) {
  const [{ encoding, model }, { width, height, decoded: size, title = "Map", prefix = "" }] = [opened, options];
  const { kind, latents, fields } = layoutChoice(context, opened, prefix, options.usual);
  const columns = colourColumns(encoding, opened.names);
  const keys = columns.map(({ key }) => key);
  const colour = context.settings.choice(
    `${prefix}colour`,
    keys[columns.findIndex(({ type }) => type !== "text")],
    keys,
  );
  const coloured = () => columns[keys.indexOf(colour.value)];
  const layout = new Cell(linearLayout(encoding, "pca"));
  /** @type {Cell<Content>} */
  const content = new Cell({ layout: layout.value, colouring: await colouringOf(coloured()), selected: null });
  /** @param {Partial<Content>} changes */
  const change = (changes) => content.set({ ...content.value, ...changes });
  layout.listen(() => change({ layout: layout.value }));

  const map = new PointMap(context, encoding, content, title, [width, height], prefix);
  const { count, total } = encoding.about;
  const all =
    count < total ? `A fair sample: ${grouped(count)} of ${encoding.counted(total)}` : encoding.counted(count);
  const key = el("div", { class: "key", tabindex: 0, role: "group", "aria-label": "Key" });
  const status = el("p", { class: "status" });
  map.frame.append(status, hoverCard(context, encoding, map, coloured));
  map.figure.node.append(key);
  context.watch([colour, renamed], async () => {
    const column = coloured();
    if (column !== content.value.colouring.column) change({ colouring: await colouringOf(column) });
    const latent = keys.indexOf(column.key) - encoding.columns.length;
    const naming =
      latent >= 0
        ? [
            nameButton(
              () => encoding.summary,
              () => [{ latent }],
            ),
          ]
        : [];
    key.replaceChildren(...keyOf(content.value.colouring, options.onGroup), ...naming);
  });

  /** @type {ReturnType<typeof classNames>} */
  let written = [];
  content.follow(() => {
    const { layout, colouring, shown, selected } = content.value;
    map.frame.classList.toggle("with-axes", Boolean(layout.axes));
    written = colouring.column.key === "label" && !layout.axes ? classNames(content.value) : [];
    const caption = shown ? `${grouped(shown.length)} of ${encoding.counted(count)}` : all;
    const by = layout.axes?.map(({ name }) => name).join(" and ") ?? LAYOUTS[0];
    const lit = selected ? ` ${grouped(selected.length)} of them are lit.` : "";
    map.figure.rename(title, caption);
    describe(map.canvas, `${caption}, placed by ${by} and coloured by ${colouring.column.name}.${lit}`);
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

  const [decoded, how] = [
    picture(`${prefix ? `${title}: d` : "D"}ecoded at the pointer`, size?.[0] ?? 3.8, size?.[1]),
    note(),
  ];
  symbolOf("decoder", decoded.node);
  if (!size) map.frame.append(Object.assign(decoded.node, { className: "corner bare" }));
  /** A scene may decode something else, such as a place on a path. */
  const source = { codeAt: () => layout.value.codeAt(map.at.value) };
  context.watch([map.at, layout], async () => {
    const { z, label } = source.codeAt();
    decoded.show(await model.decode(z, label), model.kind);
    if (how.textContent !== layout.value.how) decoded.canvas.title = how.textContent = layout.value.how;
  });

  return {
    encoding,
    map,
    colour,
    latents,
    layout,
    decoded,
    how,
    source,
    node: map.figure.node,
    fields: [...fields, namedSelect(context, "Colour", colour, (key) => columns[keys.indexOf(key)].name)],
    /** @param {Int32Array | null} selected @param {Int32Array | null} shown if some are filtered out */
    select: (selected, shown = null) => change({ selected, shown }),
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
