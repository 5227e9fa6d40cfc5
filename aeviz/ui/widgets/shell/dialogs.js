// The Save, Share and Details dialogs.
import { ask, Problem, stored } from "../data/server.js";
import { button, buttons, note } from "../parts/controls.js";
import { openDialog as open } from "../parts/dialog.js";
import { el, rich } from "../parts/dom.js";
import { savesOf } from "../parts/figure.js";
import { download, formatsOf } from "../saving/files.js";
import { makeLink } from "./links.js";

/** @param {unknown} error */
function told(error) {
  if (!(error instanceof Problem)) throw error;
  return error.message;
}

/** @param {HTMLElement} root @param {HTMLElement} stage @param {import("./lesson.js").Lesson} lesson */
export function openSave(root, stage, lesson) {
  const status = el("p", { class: "note", role: "status" });
  const shown = [...stage.querySelectorAll("*")].flatMap(
    (node) => (!node.closest("[hidden]") && savesOf.get(node)) || [],
  );
  const all = [...shown, ...lesson.files];
  const titles = all.map((saves) => saves.title());
  const items = all.map((saves, i) => {
    const before = titles.slice(0, i).filter((each) => each === titles[i]).length;
    const title = before ? `${titles[i]} (${before + 1})` : titles[i];
    const ways = formatsOf(saves).map(([ending, make]) => {
      const save = async () => {
        status.textContent = "Making the file…";
        status.textContent = await make().then(
          (blob) => download(blob, `${lesson.scene} ${title}`, ending) ?? "Saved.",
          told,
        );
      };
      return button(ending.toUpperCase(), save, { "aria-label": `${title} as ${ending.toUpperCase()}` });
    });
    return el("li", {}, el("span", {}, title), buttons(...ways));
  });
  open(root, "Save", el("ul", { class: "saves" }, ...items), status);
}

/** @param {HTMLElement} root @param {import("./lesson.js").Lesson} lesson */
export async function openShare(root, lesson) {
  const { server } = lesson.catalog;
  const address = new URL(location.pathname, location.href);
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(address.hostname);
  if (isLocal && server?.roomAddress) address.hostname = server.roomAddress;
  // Settings that were never changed go in too: the other side may start from another model.
  const shown = Object.fromEntries([...lesson.cells].map(([key, cell]) => [key, cell.value]));
  const link = await makeLink(address, lesson.page, { ...shown, scene: lesson.scene });
  const field = el("input", { readonly: true, value: link, "aria-label": "Link" });
  const status = note(
    isLocal && server && !server.inRoom
      ? "Only this machine can open it. For phones, start with: aeviz app --room"
      : "",
  );
  const copy = button("Copy", async () => {
    field.select();
    // The clipboard API is absent over plain HTTP, which is how a room is served.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    copy.textContent = "Copied";
  });
  const code = el("div", { class: "qr" });
  open(root, "Share this view", server && code, el("div", { class: "link" }, field, copy), status);
  if (!server) return;
  try {
    const image = el("img", {
      alt: "QR code of the link",
      src: URL.createObjectURL(await (await ask("api/qr", link)).blob()),
    });
    code.append(image);
  } catch (error) {
    code.replaceWith(note(told(error)));
  }
}

/** @param {HTMLElement} root @param {string} title @param {string[]} paragraphs @param {boolean} hasServer */
export async function openDetails(root, title, paragraphs, hasServer) {
  const server = note();
  open(root, title, ...paragraphs.map((text) => el("p", {}, ...rich(text))), server);
  if (!hasServer) return;
  const { device } = await stored("api/device").catch(() => ({ device: "out of reach" }));
  server.textContent = `Server: ${device}`;
}
