// A modal dialog.
import { button } from "./controls.js";
import { el } from "./dom.js";

/** @param {Element} root @param {string} title @param {import("./dom.js").Child[]} children */
export function openDialog(root, title, ...children) {
  const close = button("Close", () => dialog.close());
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog",
    { "aria-label": title },
    el("div", {}, el("header", {}, el("h2", {}, title), close), ...children),
  );
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  root.append(dialog);
  dialog.showModal();
  return dialog;
}
