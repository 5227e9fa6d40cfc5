// Links that restore a page: ?link=<version>.<base64url of zlib-compressed JSON>. docs/formats.md describes them.
import { fromBase64, toBase64 } from "../data/bytes.js";
import { digit, isDigit, replaceDigit } from "../data/digit.js";
import { Problem } from "../data/server.js";
import { keepSettings } from "./lesson.js";

const VERSION = "1";
const LONGEST_LINK = 60_000;
const MODEL_KEYS = ["model", "left", "right"];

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
 * @param {string} page @param {import("../data/catalog.js").Catalog} catalog
 */
export async function followLink(page, catalog) {
  const address = new URL(location.href);
  const link = address.searchParams.get("link");
  if (link === null) return "";
  address.searchParams.delete("link"); // a reload then keeps the visitor's own changes
  history.replaceState(history.state, "", address);
  const [version, text = ""] = link.split(".");
  if (/^\d+$/.test(version) && Number(version) > Number(VERSION)) {
    return "This link was made by a newer aeviz, so the page opens as usual.";
  }
  const content = version === VERSION ? await unpacked(text) : null;
  if (content?.page !== page || content.settings?.constructor !== Object || !isDigit(content.digit)) {
    return "This link is damaged or cut off, so the page opens as usual.";
  }
  keepSettings(page, content.settings);
  replaceDigit(content.digit);
  const named = MODEL_KEYS.map((key) => content.settings[key]).filter((name) => typeof name === "string");
  const missing = named.find((name) => !catalog.models.some((model) => model.name === name));
  return missing === undefined
    ? ""
    : `The link names the model “${missing.slice(0, 100)}”, which is not here. Another is shown.`;
}
