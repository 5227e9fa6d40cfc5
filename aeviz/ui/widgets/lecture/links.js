// Links that restore a page: ?link=<version>.<base64url of zlib-compressed JSON>. docs/formats.md describes them.
import { fromBase64, toBase64 } from "../data/bytes.js";
import { digit, isDigit, replaceDigit } from "../data/digit.js";
import { limits } from "../data/limits.js";
import { Problem } from "../data/server.js";
import { asPageSettings, changeSettings, keepSettings, settingsOf } from "./settings.js";

const VERSION = 2;
const MAX_LINK_LENGTH = 60_000;
const MODEL_KEYS = ["model", "left", "right"];

/** Version 1 gave a scene by its place in these lists. @type {Record<string, string[]>} */
const FIRST_SCENES = {
  dimensions: ["causes", "blend", "count"],
  sparse: ["sparsity", "topk"],
  generate: ["holes", "samples", "codes"],
  elbo: ["estimate", "gap"],
  reparameterize: ["reparameterize"],
  learning: ["curves", "sorting"],
  compare: ["latents", "factors", "budget", "rotate", "scores"],
};

/** Settings of version 1 as today's. Everything was unfolded then, and stood still. @param {string} page @param {Record<string, any>} settings */
function fromFirstVersion(page, settings) {
  const scene = FIRST_SCENES[page]?.[settings.scene] ?? FIRST_SCENES[page]?.[page === "elbo" ? 1 : 0];
  const still = page === "home" ? { touched: settings.held === true, free: true } : { touched: true, at: 0 };
  return { ...settings, ...still, scene, more: true };
}

/** @param {BlobPart} content @param {CompressionStream | DecompressionStream} stream */
const through = (content, stream) => new Response(new Blob([content]).stream().pipeThrough(stream));

/**
 * Visitors know a shared model by its public name, which lacks the name of the host's data.
 * @param {Record<string, any>} settings @param {import("../models/catalog.js").Catalog} catalog @param {"name" | "publicName"} to
 */
function renameModels(settings, { models }, to) {
  for (const key of MODEL_KEYS) {
    const called = (/** @type {typeof to} */ kind) => models.find((model) => model[kind] === settings[key]);
    const model = called("name") ?? called("publicName");
    if (model) settings[key] = model[to];
  }
}

/** @param {URL} address of the page @param {string} page @param {object} settings @param {import("../models/catalog.js").Catalog} catalog */
export async function makeLink(address, page, settings, catalog) {
  if (catalog.server?.inRoom && catalog.server.isHost) renameModels(settings, catalog, "publicName");
  const content = JSON.stringify({ page, settings, digit: digit.value });
  const packed = await through(content, new CompressionStream("deflate")).arrayBuffer();
  const text = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (text.length > MAX_LINK_LENGTH)
    throw new Problem("The uploaded picture is too large for a link. Pick another one.");
  return new URL(`?link=${VERSION}.${text}`, address).href;
}

/** @param {string} text */
async function unpacked(text) {
  if (text.length > MAX_LINK_LENGTH) return null;
  try {
    const packed = fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
    return await through(packed, new DecompressionStream("deflate")).json();
  } catch {
    return null;
  }
}

/** A page's file, as a light page. @param {string} page @param {{page: string}[]} outline */
export const fileOf = (page, outline) => (page === outline[0].page ? "index.html" : `${encodeURIComponent(page)}.html`);

/**
 * What a link holds, with its settings in their places, and what the visitor should be told about it.
 * @param {string} link @param {import("./slide.js").Slide} slide @param {Catalog} catalog
 * @param {string} [scene] that it is for, if that is known
 */
async function readLink(link, { page, source, scenes }, catalog, scene) {
  const [, version, text] = link.match(/^(\d+)\.(.*)/) ?? [];
  if (Number(version) > VERSION) return { notice: "This link was made by a newer aeviz, so the page opens as usual." };
  const content = Number(version) > 0 ? await unpacked(text) : null;
  if (![page, source].includes(content?.page) || content.settings?.constructor !== Object || !isDigit(content.digit)) {
    return { notice: "This link is damaged or cut off, so the page opens as usual." };
  }
  const settings = version === "1" ? fromFirstVersion(content.page, content.settings) : content.settings;
  renameModels(settings, catalog, "name");
  const name = scene ?? settings.scene ?? (scenes[0]?.name || scenes[0]?.widget);
  const named = MODEL_KEYS.map((key) => settings[key]).filter((name) => typeof name === "string");
  const missing = named.find((name) => !catalog.models.some((model) => model.name === name));
  return {
    settings: { ...asPageSettings(name, settings), [`${name}.started`]: true },
    digit: content.digit,
    notice: missing ? `The link names the model “${missing.slice(0, 100)}”, which is not here. Another is shown.` : "",
  };
}

/**
 * Takes in the link in the address bar, if there is one, and returns what the visitor should be told about it.
 * @param {import("./slide.js").Slide} slide @param {Catalog} catalog
 */
export async function followLink(slide, catalog) {
  const address = new URL(location.href);
  const link = address.searchParams.get("link");
  if (link === null) return "";
  address.searchParams.delete("link"); // a reload then keeps the visitor's own changes
  history.replaceState(history.state, "", address);
  const read = await readLink(link, slide, catalog);
  if (!read.settings) return read.notice;
  keepSettings(slide.page, read.settings);
  replaceDigit(read.digit);
  return read.notice;
}

/**
 * Gives a scene the settings of its course's link, when it is first opened and after Reset, which keeps the drawing.
 * @param {import("./slide.js").Slide} slide @param {string} scene @param {string} link
 * @param {Catalog} catalog
 */
export async function startScene(slide, scene, link, catalog) {
  const key = `${scene}.started`;
  const started = settingsOf(slide.page)[key];
  if (!link || started === true || started === link) return "";
  const read = await readLink(link, slide, catalog, scene);
  changeSettings(slide.page, { ...read.settings, scene: settingsOf(slide.page).scene, [key]: link });
  if (read.settings && started !== "reset" && read.digit !== limits.FIRST_DIGIT) replaceDigit(read.digit);
  return read.notice;
}
