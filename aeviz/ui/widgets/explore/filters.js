// Conditions on columns, which hide the points that do not meet them all.
import { Cell } from "../data/cells.js";
import { extent } from "../maths/arrays.js";
import { button, select } from "../parts/controls.js";
import { div, el } from "../parts/dom.js";
import { brief, dateText } from "./columns.js";
import { groupName, isCondition } from "./groups.js";

/** @typedef {import("./groups.js").Condition} Condition */
/**
 * The controls for one column. `onChange` gets no condition when they are empty, and `show` sets them.
 * @typedef {(column: import("./columns.js").Column, loaded: import("./columns.js").Values, onChange: (condition?: Omit<Condition, "where">) => void)
 *   => {nodes: HTMLElement[], show: (condition?: Condition) => void}} Editor
 */

const DAY = 86_400_000; // milliseconds

/** @type {Editor} */
function categoryEditor(_, { values, names }, onChange) {
  const numbers = [...names.keys(), ...(values.includes(Number.NaN) ? [-1] : [])];
  const boxes = numbers.map(() => el("input", { type: "checkbox" }));
  const read = () => {
    const among = numbers.filter((_, i) => boxes[i].checked);
    onChange(among.length ? { among } : undefined);
  };
  for (const box of boxes) box.addEventListener("change", read);
  return {
    nodes: numbers.map((n, i) => el("label", {}, boxes[i], names[n] ?? "missing")),
    show: (condition) => boxes.map((box, i) => (box.checked = Boolean(condition?.among?.includes(numbers[i])))),
  };
}

/** Both bounds count as inside, a date with all of its day. @type {Editor} */
function rangeEditor({ name, type }, { values }, onChange) {
  const [isDate, ends] = [type === "date", extent(values).filter(Number.isFinite)];
  const [least, most] = ends.map((end) => (isDate ? dateText(end).slice(0, 10) : brief(end)));
  const inputs = ["from", "to"].map((word, j) => {
    const look = isDate ? { min: least, max: most } : { step: "any", placeholder: `${word} ${[least, most][j] ?? ""}` };
    return el("input", { type, "aria-label": `${name}, ${word}`, ...look });
  });
  const bounds = () =>
    inputs.map((input, j) => (input.value ? input.valueAsNumber + (isDate ? j * (DAY - 1) : 0) : null));
  const read = () => onChange(inputs.some(({ value }) => value) ? { within: bounds() } : undefined);
  for (const input of inputs) input.addEventListener("input", read);
  return {
    nodes: inputs,
    show: (condition) => {
      for (const [j, bound] of (condition?.within ?? [null, null]).entries()) {
        if (bound !== bounds()[j]) inputs[j].valueAsNumber = bound ?? Number.NaN;
      }
    },
  };
}

/** @type {Editor} */
function textEditor({ name }, _, onChange) {
  const input = el("input", {
    type: "text",
    "aria-label": `${name} has`,
    placeholder: "has this text",
    maxlength: 200,
  });
  input.addEventListener("input", () => onChange(input.value ? { has: input.value } : undefined));
  return { nodes: [input], show: (condition) => (input.value = condition?.has ?? "") };
}

const EDITORS = { category: categoryEditor, number: rangeEditor, date: rangeEditor, text: textEditor };

/** @param {DatasetEncoding} encoding @param {unknown} value */
export const areFilters = (encoding, value) => Array.isArray(value) && value.every((is) => isCondition(encoding, is));

/**
 * `fields` edit the condition on one column, and `chips` list all that are in force.
 * @param {SceneContext} context @param {DatasetEncoding} encoding @param {Cell<Condition[] | null>} filters
 */
export function filterControls(context, encoding, filters) {
  const all = () => filters.value ?? [];
  const keys = encoding.columns.map(({ key }) => key);
  const edited = new Cell(all().at(-1)?.where ?? keys[0]);
  /** @param {string} where @param {Omit<Condition, "where">} [condition] */
  const change = (where, condition) => {
    const next = [...all().filter((each) => each.where !== where), ...(condition ? [{ where, ...condition }] : [])];
    filters.set(next.length ? next : null);
  };

  const editor = el("div", { class: "condition", role: "group", "aria-label": "Show only" });
  let show = () => {};
  context.watch([edited], async () => {
    const column = encoding.column(edited.value);
    const made = EDITORS[column.type](column, await column.load(), (condition) => change(column.key, condition));
    editor.replaceChildren(...made.nodes);
    show = () => made.show(all().find(({ where }) => where === column.key));
    show();
  });

  const chips = div("filters");
  filters.follow(() => {
    show();
    const chipOf = (/** @type {Condition} */ condition) => {
      const name = groupName(encoding, condition);
      const attributes = { "aria-label": `Remove the filter ${name}`, title: name };
      return button([el("span", {}, name), "×"], () => change(condition.where), attributes);
    };
    chips.replaceChildren(...all().map(chipOf));
  });
  return { chips, fields: [select("Filter", edited, (key) => encoding.column(key).name, keys), editor] };
}
