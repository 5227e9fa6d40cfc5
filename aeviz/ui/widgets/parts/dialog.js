// A modal dialog.
import { button } from "./controls.js";
import { el } from "./dom.js";

/** The elements that hold the page's styles, the newest first. @type {Element[]} */
let roots = [];

/** A dialog opens on the page that is up, which may not be the one that asked for it. @param {Element} root */
export function holdDialogs(root) {
  roots = [root, ...roots.filter((each) => each.isConnected)];
}

/** @param {string} title @param {import("./dom.js").Child[]} children */
export function openDialog(title, ...children) {
  const close = button("Close", () => dialog.close());
  const content = el("div", {}, el("header", {}, el("h2", {}, title), close), ...children);
  /** @type {HTMLDialogElement} */
  const dialog = el("dialog", { "aria-label": title }, content);
  dialog.addEventListener("close", () => dialog.remove());
  roots.find((root) => root.isConnected)?.append(dialog);
  dialog.showModal();
  return dialog;
}
