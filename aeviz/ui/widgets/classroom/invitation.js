// The address at which others open a page, and its QR code. It is a light page, and holds no secret.
import { ask, BASE } from "../data/server.js";
import { el } from "../parts/dom.js";

export const isLocal = () => ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

/** @param {string} file of a light page @param {import("../models/catalog.js").Server | null} server */
export function publicAddress(file, server) {
  const [address, room] = [new URL(file, BASE), isLocal() ? server?.roomAddress : null];
  if (room?.includes("://")) return new URL(`${room.replace(/\/$/, "")}/aeviz/${file}`);
  if (room) address.hostname = room;
  return address;
}

/** @param {string} link */
export async function qrCode(link) {
  const src = URL.createObjectURL(await (await ask("api/qr", link)).blob());
  return el("div", { class: "qr" }, el("img", { alt: "QR code of the link", src }));
}

/** The way to the class map, to scan or to type. @param {import("../models/catalog.js").Server} server @param {string} file */
export async function invitation(server, file = "class.html") {
  const { href } = publicAddress(file, server);
  return el("div", { class: "invitation" }, await qrCode(href), el("p", {}, href.replace(/^\w+:\/\//, "")));
}
