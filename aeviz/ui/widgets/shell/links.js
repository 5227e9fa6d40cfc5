// Links that restore a page: ?link=<version>.<base64url of zlib-compressed JSON>. docs/formats.md describes them.
import { fromBase64, toBase64 } from "../data/bytes.js";
import { digit, isDigit, replaceDigit } from "../data/digit.js";
import { Problem } from "../data/server.js";
import { keepSettings } from "./settings.js";

const VERSION = 2;
const LONGEST_LINK = 60_000;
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

/** @param {URL} address of the page @param {string} page @param {object} settings */
export async function makeLink(address, page, settings) {
  const packed = await through(
    JSON.stringify({ page, settings, digit: digit.value }),
    new CompressionStream("deflate"),
  ).arrayBuffer();
  const text = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (text.length > LONGEST_LINK) throw new Problem("The uploaded picture is too large for a link. Pick another one.");
  return new URL(`?link=${VERSION}.${text}`, address).href;
}

/** @param {string} text */
async function unpacked(text) {
  if (text.length > LONGEST_LINK) return null;
  try {
    return await through(
      fromBase64(text.replaceAll("-", "+").replaceAll("_", "/")),
      new DecompressionStream("deflate"),
    ).json();
  } catch {
    return null;
  }
}

/**
 * Takes in the link in the address bar, if there is one, and returns what the visitor should be told about it.
 * @param {import("./slide.js").Slide} slide @param {import("../data/catalog.js").Catalog} catalog
 */
export async function followLink({ page, scenes, opens_on }, catalog) {
  const address = new URL(location.href);
  const link = address.searchParams.get("link");
  if (link === null) return "";
  address.searchParams.delete("link"); // a reload then keeps the visitor's own changes
  history.replaceState(history.state, "", address);
  const [, version, text] = link.match(/^(\d+)\.(.*)/) ?? [];
  if (Number(version) > VERSION) return "This link was made by a newer aeviz, so the page opens as usual.";
  const content = Number(version) > 0 ? await unpacked(text) : null;
  if (content?.page !== page || content.settings?.constructor !== Object || !isDigit(content.digit)) {
    return "This link is damaged or cut off, so the page opens as usual.";
  }
  const settings = version === "1" ? fromFirstVersion(page, content.settings) : content.settings;
  // They are one scene's settings, and only the pair that is compared goes on to the page's other scenes.
  const scene = settings.scene ?? (scenes[opens_on]?.name || scenes[opens_on]?.widget);
  const placed = Object.entries(settings).map(([key, value]) => [
    ["scene", "left", "right"].includes(key) ? key : `${scene}.${key}`,
    value,
  ]);
  keepSettings(page, Object.fromEntries(placed));
  replaceDigit(content.digit);
  const named = MODEL_KEYS.map((key) => settings[key]).filter((name) => typeof name === "string");
  const missing = named.find((name) => !catalog.models.some((model) => model.name === name));
  return missing === undefined
    ? ""
    : `The link names the model “${missing.slice(0, 100)}”, which is not here. Another is shown.`;
}
