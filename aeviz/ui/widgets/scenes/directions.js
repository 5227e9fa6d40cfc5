// The step from one group's mean code to another's, as a slider for any example.
import { Cell } from "../data/cells.js";
import { limits } from "../data/limits.js";
import { Problem } from "../data/server.js";
import { meanOf } from "../explore/geometry.js";
import { classGroups, groupName, isGroup, membersOf } from "../explore/groups.js";
import { pickedCell } from "../explore/inspector.js";
import { explorePicker, openEncodings } from "../explore/loading.js";
import { followLassos, reportSelection } from "../explore/selection.js";
import { original } from "../explore/thumbnails.js";
import { viewer } from "../explore/viewer.js";
import { range, stack } from "../maths/arrays.js";
import { swing } from "../maths/traversal.js";
import { axisLabel, symbol } from "../models/axes.js";
import { changeNames, nameLatent } from "../models/names.js";
import { button, field, note, slider } from "../parts/controls.js";
import { div, down, el, onPhone, symbolOf } from "../parts/dom.js";
import { picture, strip } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const OTHERS = 8;
const LATENT_STEP = 2; // standard deviations

/** A list whose options may change. @template T @param {string} label @param {Cell<T>} cell @param {() => [T, string][]} optionsOf */
function changingSelect(label, cell, optionsOf) {
  const list = el("select", { "aria-label": label });
  const show = () => {
    const options = optionsOf().map(([value, text]) => el("option", { value: JSON.stringify(value) }, text));
    list.replaceChildren(...options);
    list.value = JSON.stringify(cell.value);
  };
  list.addEventListener("change", () => cell.set(JSON.parse(list.value)));
  cell.follow(show);
  return { node: field(label, list), show };
}

/** The groups that need no lasso: the ends of each number, then the classes. The first two make a direction. @param {DatasetEncoding} encoding @returns {Group[]} */
function namedGroups({ columns }) {
  const isMeasured = (/** @type {{key: string}} */ { key }) => ["error", "kl", "split"].includes(key);
  const offered = [...columns.filter((column) => !isMeasured(column)), ...columns.filter(({ key }) => key === "error")];
  const numbers = offered.filter(({ type }) => type === "number" || type === "date");
  const ends = numbers.flatMap(({ key }) => /** @type {Group[]} */ ([-1, 1].map((end) => ({ column: key, end }))));
  return [...ends, ...classGroups(offered.filter(({ type }) => type === "category"))];
}

/**
 * The form that names the direction or latent on the slider, and forgets a name.
 * @param {SceneContext} context @param {import("../explore/loading.js").Opened} opened
 * @param {Cell<string | number | null>} direction @param {Cell<Float32Array>} step
 * @param {Cell<number>} fewest examples in the smaller of the two groups @param {() => void} onChange
 */
function naming(context, { encoding, names }, direction, step, fewest, onChange) {
  const rules = { type: "text", maxlength: 80, required: true };
  const input = el("input", { ...rules, placeholder: "Give it a name", "aria-label": "Name" });
  const status = note("", { role: "status" });
  /** An empty name forgets. @param {string} name */
  const rename = (name) =>
    context.attempt(async () => {
      const was = direction.value;
      if (was === null && fewest.value < limits.MIN_GROUP) {
        const reason = "With fewer it is nearly one example's code, and it would go out with the model.";
        throw new Problem(
          `To be kept, a direction needs at least ${encoding.counted(limits.MIN_GROUP)} on each side. ${reason}`,
        );
      }
      /** @param {import("../models/names.js").Names} all */
      const change = (all) => {
        if (name !== was && all.directions.some((each) => each.name === name)) {
          throw new Problem(`A direction is already called “${name}”. Choose another name.`);
        }
        all.directions = all.directions.filter((each) => each.name !== was);
        if (name) all.directions.push({ name, vector: [...step.value] });
      };
      const { summary } = encoding;
      const where = await (typeof was === "number" ? nameLatent(summary, was, name) : changeNames(summary, change));
      if (typeof was !== "number") direction.set(name || null);
      onChange();
      show();
      status.textContent = name ? `Kept ${where}.` : "Forgotten.";
    });
  const forget = button("Forget", () => rename(""));
  const show = () => {
    const { value } = direction;
    input.value = (typeof value === "number" ? names.latents[value] : value) ?? "";
    forget.disabled = !input.value;
    status.textContent = "";
  };
  direction.follow(show);
  const form = el("form", { class: "naming" }, input, el("button", {}, "Keep"), forget, status);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value.trim()) rename(input.value.trim());
  });
  return form;
}

/** @param {SceneContext} context */
export default async function (context) {
  const picker = explorePicker(context);
  const [opened] = await openEncodings(context, picker.summary());
  const { encoding, model, names } = opened;
  const { codes, width, count } = encoding;
  const offered = namedGroups(encoding);
  const ends = ["from", "to"].map((key, j) =>
    context.settings.cell(key, offered[j], (group) => isGroup(encoding, group)),
  );
  const kept = (/** @type {unknown} */ name) => names.directions.find((each) => each.name === name);
  /** @param {any} value */
  const isDirection = (value) => value === null || Boolean(kept(value)) || range(width).includes(value);
  /** A kept direction's name, a latent's number, or null for the two groups. @type {Cell<string | number | null>} */
  const direction = context.settings.cell("direction", null, isDirection);
  const [picked, scale] = [pickedCell(context, encoding), { min: -2, max: 2 }];
  const amount = context.settings.number("amount", 0, scale);
  for (const end of ends) end.listen(() => direction.set(null));

  const view = await viewer(context, opened, { width: [30, 23.5], height: [26, 17] });
  const { map, layout } = view;
  const tool = view.tools(["Move", "Lasso from", "Lasso to"]);
  let newest = 1; // of the two ends, the one whose lasso Python is given
  const lassoed = async (/** @type {Group} */ lasso) => {
    const points = await membersOf(encoding, lasso, context.signal);
    if (!points.length) throw new Problem(`There is no ${encoding.noun} inside that lasso.`);
    const isFirst = tool.value !== "Lasso to";
    newest = isFirst ? 0 : 1;
    ends[isFirst ? 0 : 1].set(lasso);
    tool.set(isFirst ? "Lasso to" : "Move");
  };
  const outlined = () => (direction.value === null ? ends.map(({ value }) => value) : []);
  followLassos(view, (lasso) => context.attempt(() => lassoed(lasso)), outlined);
  map.onPick = (point) => picked.set(point);

  const [step, fewest, told] = [new Cell(new Float32Array(width)), new Cell(0), note()];
  /** @type {Float32Array[]} */
  let centres = [];
  map.marks.push((marker) => {
    if (centres.length) marker.arrow(centres[0], centres[1], colours.code);
    marker.picked(picked.value, []);
  });
  picked.listen(map.redraw);
  await context.watch([direction, layout, ...ends], async () => {
    const { value } = direction;
    if (value !== null) {
      const along = (/** @type {number} */ j) => (j === value ? LATENT_STEP * encoding.basis[width + j] : 0);
      step.set(Float32Array.from(kept(value)?.vector ?? range(width).map(along)));
      told.textContent =
        typeof value === "number" ? `One step adds ${LATENT_STEP} standard deviations to ${symbol(value)}.` : "";
      centres = [];
      view.select(null);
      return reportSelection(context);
    }
    const groups = await Promise.all(ends.map((end) => membersOf(encoding, end.value, context.signal)));
    const [from, to] = groups.map((points) => meanOf(codes, width, points));
    fewest.set(Math.min(groups[0].length, groups[1].length));
    const isEmpty = fewest.value === 0;
    step.set(to.map((mean, j) => (isEmpty ? 0 : mean - from[j])));
    centres = isEmpty ? [] : groups.map((points) => meanOf(layout.value.points, 2, points));
    const [a, b] = groups.map(({ length }) => encoding.counted(length));
    if (isEmpty) told.textContent = "One of the groups is empty.";
    else told.textContent = `One step leads from the mean code of ${a} to that of ${b}.`;
    view.select(Int32Array.from(new Set([...groups[0], ...groups[1]])).sort());
    const [end] = [newest, 1 - newest].filter((j) => "lasso" in ends[j].value);
    await reportSelection(context, encoding, groups[end]);
  });

  const [own, moved] = [`Click any ${encoding.noun}`, "Moved"].map((title) => picture(title, [13, 11.3], [13.6, 11.3]));
  const before = strip("Others, rebuilt", [27, 23.5], OTHERS);
  const after = strip("The same others, moved", [27, 23.5], OTHERS);
  const others = range(OTHERS).map((i) => Math.floor(((i + 0.5) * count) / OTHERS));
  /** @param {number[]} points @param {number} by */
  const movedBy = (points, by, on = model) => {
    const shifted = points.map((point) => encoding.code(point).map((z, j) => z + by * step.value[j]));
    return on.decode(stack(shifted), points.map(encoding.classOf));
  };
  moved.animate((t) => movedBy([picked.value], swing(t, 1.5)), model.kind);
  context.watch([picked], async () => own.show(await original(encoding, picked.value), model.kind));
  const changed = note();
  context.watch([picked, amount, step], async () => {
    const [now, start] = [
      await movedBy([picked.value], amount.value),
      encoding.look.isOverlaid && (await movedBy([picked.value], 0)),
    ];
    moved.show(now, model.kind, start || undefined);
    const parts = start ? model.kind.moved(start, now) : [];
    changed.textContent = parts.length ? `It moves ${parts.slice(0, 3).join(", ")}${parts.length > 3 ? "…" : "."}` : "";
  });
  /** @param {typeof before} row @param {number} by */
  const showOthers = async (row, by) => row.tile(await movedBy(others, by, model.background), model.kind);
  context.watchSlowly([], () => showOthers(before, 0));
  context.watchSlowly([amount, step], () => showOthers(after, amount.value));

  const list = changingSelect("Slider", direction, () => [
    [null, "between two groups"],
    ...names.directions.map(({ name }) => /** @type {[string, string]} */ ([name, name])),
    ...range(width).map((latent) => /** @type {[number, string]} */ ([latent, axisLabel({ latent, names })])),
  ]);
  const groupFields = ends.map((end, j) => {
    const isListed = () => offered.some((group) => JSON.stringify(group) === JSON.stringify(end.value));
    const groups = () => (isListed() ? offered : [end.value, ...offered]);
    const options = () => groups().map((group) => /** @type {[Group, string]} */ ([group, groupName(encoding, group)]));
    const { node } = changingSelect(["From", "To"][j], end, options);
    direction.follow(() => (node.hidden = direction.value !== null));
    return node;
  });
  await map.start();
  const form = naming(context, opened, direction, step, fewest, list.show);
  const pictures = div("decoding moving", own.node, symbolOf("decoder", moved.node));
  const choosing = onPhone(2, div("fields parted", list.node, ...groupFields, told, form, changed));
  return [
    down(27, pictures, symbolOf("code", slider("Steps", amount)), before.node, symbolOf("decoder", after.node)),
    down(17.5, onPhone(5, div("fields", picker.node, ...view.fields)), choosing),
    onPhone(1, view.node),
  ];
}
