// Native, labelled controls, each bound to a cell.
import { el, fixed, rich } from "./dom.js";

/** @template T @typedef {import("../data/cells.js").Cell<T>} Cell */
/** @typedef {{min: number, max: number, step?: number, format?: (value: number) => string}} Scale */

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

/** @param {string} label @param {Cell<number>} cell @param {Scale} scale */
export function slider(label, cell, scale) {
  const control = rawSlider(label, scale, (value) => cell.set(value));
  cell.listen(() => control.show(cell.value));
  control.show(cell.value);
  return control.node;
}

/** A slider over a few named stops, with nothing between them. @template T @param {string} label @param {Cell<T>} cell @param {[T, string][]} stops */
export function stepper(label, cell, stops) {
  const scale = { min: 0, max: stops.length - 1, step: 1, format: (/** @type {number} */ i) => stops[i]?.[1] ?? "" };
  const control = rawSlider(label, scale, (i) => cell.set(stops[i][0]));
  const show = () => control.show(stops.findIndex(([value]) => value === cell.value));
  cell.listen(show);
  show();
  control.node.append(
    el("span", { class: "stops", "aria-hidden": "true" }, ...stops.map(([, text]) => el("i", {}, text))),
  );
  control.node.hidden = stops.length < 2;
  return control.node;
}

/** A row of options, one of them on. @template T @param {string} label @param {Cell<T>} cell @param {[T, string][]} options */
export function choice(label, cell, options) {
  const inputs = options.map(([value]) => {
    const input = el("input", { type: "radio", name: label });
    input.addEventListener("change", () => cell.set(value));
    return input;
  });
  const show = () => {
    for (const [i, input] of inputs.entries()) {
      input.checked = options[i][0] === cell.value;
      input.parentElement?.classList.toggle("on", input.checked);
    }
  };
  const items = options.map(([, text], i) => el("label", {}, inputs[i], el("span", {}, text)));
  cell.listen(show);
  show();
  return el("fieldset", { class: "choice" }, el("legend", {}, label), el("div", {}, ...items));
}

/** @template T @param {string} label @param {Cell<T>} cell @param {[T, string][]} options @param {() => void} [onPick] */
export function select(label, cell, options, onPick) {
  const input = el(
    "select",
    { "aria-label": label },
    ...options.map(([value, text]) => el("option", { value: String(value) }, text)),
  );
  input.addEventListener("change", () => {
    cell.set(options[input.selectedIndex][0]);
    onPick?.();
  });
  const show = () => {
    input.selectedIndex = options.findIndex(([value]) => value === cell.value);
  };
  cell.listen(show);
  show();
  return el("label", { class: "field" }, el("span", {}, label), input);
}

/** @param {string} label @param {Cell<number>} cell @param {Scale} scale */
export function numberField(label, cell, { min, max, step }) {
  const input = el("input", { type: "number", min, max, step: step ?? "any", required: true });
  input.addEventListener("input", () => input.validity.valid && cell.set(input.valueAsNumber));
  const show = () => {
    if (input.valueAsNumber !== cell.value) input.valueAsNumber = cell.value;
  };
  cell.listen(show);
  show();
  return el("label", { class: "field" }, el("span", {}, label), input);
}

/** It sets its cell when it is left, or on Enter. @param {string} label @param {Cell<string>} cell @param {string} placeholder */
export function textField(label, cell, placeholder) {
  const input = el("input", { type: "text", value: cell.value, placeholder, maxlength: 80, spellcheck: "false" });
  input.addEventListener("change", () => cell.set(input.value));
  cell.listen(() => Object.assign(input, { value: cell.value }));
  return el("label", { class: "field" }, el("span", {}, label), input);
}

/** @param {string} text @param {() => unknown} onPress @param {import("./dom.js").Attributes} [attributes] */
export function button(text, onPress, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", onPress);
  return node;
}

/** @param {import("./dom.js").Child[]} children */
export const buttons = (...children) => el("div", { class: "buttons" }, ...children);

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
export function stat(label, colour) {
  const value = el("b", { style: colour && `color:${colour}` }, "…");
  return {
    node: el("p", { class: "stat" }, value, el("span", {}, label)),
    /** @param {string} text */
    show(text) {
      value.textContent = text;
    },
  };
}

/** @param {string} [text] */
export const note = (text = "") => el("p", { class: "note" }, text);

/** A sentence about what is happening now, with its live numbers. */
export function sentence() {
  const node = el("p", { class: "sentence" });
  return {
    node,
    /** @param {string} text as `rich` takes it */
    say: (text) => node.replaceChildren(...rich(text).flatMap((part) => part || [])),
  };
}
