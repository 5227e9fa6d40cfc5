// The Save, Share and Details dialogs.
import { isLocal, publicAddress, qrCode } from "../classroom/invitation.js";
import { ask, messageOf, stored } from "../data/server.js";
import { button, buttons, note } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { el, rich } from "../parts/dom.js";
import { savesOf } from "../parts/figure.js";
import { download, formatsOf } from "../saving/files.js";
import { fileOf, makeLink } from "./links.js";

/** These dialogs hold no work, so a click beside one closes it. @type {typeof openDialog} */
function open(title, ...children) {
  const dialog = openDialog(title, ...children);
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  return dialog;
}

/** @param {HTMLElement} stage @param {SceneContext} context */
export function openSave(stage, context) {
  const status = el("p", { class: "note", role: "status" });
  const shown = [...stage.querySelectorAll("*")].flatMap(
    (node) => (!node.closest("[hidden]") && savesOf.get(node)) || [],
  );
  const all = [...shown, ...context.files];
  const titles = all.map((saves) => saves.title());
  const items = all.map((saves, i) => {
    const before = titles.slice(0, i).filter((each) => each === titles[i]).length;
    const title = before ? `${titles[i]} (${before + 1})` : titles[i];
    const ways = formatsOf(saves).map(([extension, make]) => {
      const save = async () => {
        status.textContent = "Making the file…";
        status.textContent = await make().then(
          (blob) => download(blob, `${context.scene} ${title}`, extension) ?? "Saved.",
          messageOf,
        );
      };
      return button(extension.toUpperCase(), save, { "aria-label": `${title} as ${extension.toUpperCase()}` });
    });
    return el("li", {}, el("span", {}, title), buttons(...ways));
  });
  open("Save", el("ul", { class: "saves" }, ...items), status);
}

/** Offers to share the host's private models that a link names. @param {SceneContext} context @param {unknown[]} settings */
function privateModels({ catalog: { server } }, settings) {
  const names = server?.inRoom ? server.private : [];
  return names
    .filter((name) => settings.includes(name))
    .map((name) => {
      const words = el("span", { role: "status" }, `${name} is private. Sharing it gives the room its weights.`);
      const share = button("Share the model", async () => {
        words.textContent = await ask(`api/models/${encodeURIComponent(name)}/shared`, "true").then(() => {
          names.splice(names.indexOf(name), 1);
          share.remove();
          return `${name} is shared with the room. The Models page takes that back.`;
        }, messageOf);
      });
      return el("div", { class: "link" }, words, share);
    });
}

/** @param {SceneContext} context */
export async function openShare(context) {
  const { server } = context.catalog;
  const { state } = context.settings;
  const address = publicAddress(fileOf(context.page, context.outline), server);
  const link = await makeLink(address, context.page, { ...state, scene: context.scene }, context.catalog);
  const field = el("input", { readonly: true, value: link, "aria-label": "Link" });
  const isClosed = isLocal() && server && !server.inRoom;
  const status = note(isClosed ? "Only this machine can open it. For phones, start with: aeviz app --room" : "");
  const copy = button("Copy", async () => {
    field.select();
    // The clipboard API is absent over plain HTTP, which is how a room is served.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    copy.textContent = "Copied";
  });
  const code = el("div", { class: "qr" });
  const offers = privateModels(context, Object.values(state));
  open("Share this view", server && code, el("div", { class: "link" }, field, copy), ...offers, status);
  if (server) code.replaceWith(await qrCode(link).catch((error) => note(messageOf(error))));
}

/** @param {string} title @param {string[]} paragraphs @param {boolean} hasServer */
export async function openDetails(title, paragraphs, hasServer) {
  const server = note();
  open(title, ...paragraphs.map((text) => el("p", {}, ...rich(text))), server);
  if (!hasServer) return;
  const { device } = await stored("api/device").catch(() => ({ device: "out of reach" }));
  server.textContent = `Server: ${device}`;
}
