// Native, labelled controls, each bound to a cell.
import { div, el, fixed, rich, textSetter } from "./dom.js";

/** @template T @typedef {import("../data/cells.js").Cell<T>} Cell */
/** @typedef {{min: number, max: number, step?: number, format?: (value: number) => string}} Scale */
/** @typedef {Cell<number> & {scale: Scale}} NumberCell */
/** What each option is called: a list in their order, or a function. @template T @typedef {string[] | ((value: T) => string)} Names */
/** @typedef {<T>(label: string, cell: Cell<T> & {options?: T[]}, names: Names<T>, options?: T[]) => HTMLElement} Chooser */

/** @param {number} min @param {number} max @param {Scale["format"]} format @returns {Scale} */
export const integers = (min, max, format = String) => ({ min, max, step: 1, format });

/** A slider that its owner sets. @param {string} label @param {Scale} scale @param {(value: number) => void} onInput */
export function rawSlider(label, { min, max, step = 0.01, format = fixed }, onInput) {
  const input = el("input", { type: "range", min, max, step, "aria-label": label });
  const [name, shown] = [el("span", {}, label), el("span", { class: "value" })];
  input.addEventListener("input", () => onInput(input.valueAsNumber));
  return {
    node: el("label", { class: "slider" }, name, shown, input),
    input,
    /** @param {number} value */
    show(value) {
      input.valueAsNumber = value;
      shown.textContent = format(value);
      input.setAttribute("aria-valuetext", shown.textContent);
    },
    /** @param {string} text @param {string} aside */
    rename(text, aside = "") {
      input.setAttribute("aria-label", text);
      name.replaceChildren(text, el("span", { class: "value" }, ` ${aside}`));
    },
  };
}

/** @param {string} label @param {NumberCell} cell */
export function slider(label, cell) {
  const control = rawSlider(label, cell.scale, (value) => cell.set(value));
  cell.follow(() => control.show(cell.value));
  return control.node;
}

/** @template T @param {T[]} options @param {Names<T>} names */
const namesOf = (options, names) => options.map((value, i) => (Array.isArray(names) ? names[i] : names(value)));

/** A slider over a few named stops, with nothing between them. @type {Chooser} */
export function stepper(label, cell, names, options = cell.options ?? []) {
  const texts = namesOf(options, names);
  const scale = integers(0, options.length - 1, (i) => texts[i] ?? "");
  const control = rawSlider(label, scale, (i) => cell.set(options[i]));
  cell.follow(() => control.show(options.indexOf(cell.value)));
  control.node.append(el("span", { class: "stops", "aria-hidden": "true" }, ...texts.map((text) => el("i", {}, text))));
  control.node.hidden = options.length < 2;
  return control.node;
}

/** A row of options, one of them on. @type {Chooser} */
export function choice(label, cell, names, options = cell.options ?? []) {
  const items = namesOf(options, names).map((text, i) => {
    const input = el("input", { type: "radio", name: label });
    const item = el("label", {}, input, el("span", {}, text));
    input.addEventListener("change", () => cell.set(options[i]));
    cell.follow(() => {
      input.checked = options[i] === cell.value;
      item.classList.toggle("on", input.checked);
    });
    return item;
  });
  return el("fieldset", { class: "choice" }, el("legend", {}, label), el("div", {}, ...items));
}

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => el("label", { class: "field" }, el("span", {}, label), control);

/** @type {Chooser} */
export function select(label, cell, names, options = cell.options ?? []) {
  const items = namesOf(options, names).map((text, i) => el("option", { value: String(options[i]) }, text));
  const input = el("select", { "aria-label": label }, ...items);
  input.addEventListener("change", () => cell.set(options[input.selectedIndex]));
  cell.follow(() => (input.selectedIndex = options.indexOf(cell.value)));
  return field(label, input);
}

/** @param {string} label @param {NumberCell} cell */
export function numberField(label, cell) {
  const { min, max, step = "any" } = cell.scale;
  const input = el("input", { type: "number", min, max, step, required: true });
  input.addEventListener("input", () => input.validity.valid && cell.set(input.valueAsNumber));
  cell.follow(() => {
    if (input.valueAsNumber !== cell.value) input.valueAsNumber = cell.value;
  });
  return field(label, input);
}

/** It sets its cell when it is left, or on Enter. @param {string} label @param {Cell<string>} cell @param {string} placeholder */
export function textField(label, cell, placeholder) {
  const input = el("input", { type: "text", value: cell.value, placeholder, maxlength: 80, spellcheck: "false" });
  input.addEventListener("change", () => cell.set(input.value));
  cell.listen(() => Object.assign(input, { value: cell.value }));
  return field(label, input);
}

/** @param {string | import("./dom.js").Child[]} text @param {() => unknown} onPress @param {import("./dom.js").Attributes} [attributes] */
export function button(text, onPress, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, ...[text].flat());
  node.addEventListener("click", onPress);
  return node;
}

/** @param {import("./dom.js").Child[]} children */
export const buttons = (...children) => div("buttons", ...children);

/** On a phone, a button that accepts images offers the camera. @param {string} text @param {string} accept @param {(file: File) => void} onFile */
export function fileButton(text, accept, onFile) {
  const input = el("input", { type: "file", accept: accept || undefined });
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    if (file) onFile(file);
    input.value = "";
  });
  return el("label", { class: "button" }, input, text);
}

/** A large number with its name. @param {string} label @param {string} [colour] */
export function stat(label, colour, text = "…") {
  const value = el("b", { style: colour && `color:${colour}` }, text);
  return { node: el("p", { class: "stat" }, value, el("span", {}, label)), show: textSetter(value) };
}

/** @param {string} [text] */
export const note = (text = "", attributes = {}) => el("p", { class: "note", ...attributes }, text);

/** A sentence about what is happening now, with its live numbers. */
export function sentence() {
  const node = el("p", { class: "sentence" });
  return {
    node,
    /** @param {string} text as `rich` takes it */
    say: (text) => node.replaceChildren(...rich(text).flatMap((part) => part || [])),
  };
}
