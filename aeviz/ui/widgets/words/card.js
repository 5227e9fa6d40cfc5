// One feature: its name, the passages that excite it, and the words that it promotes.
import { changeSettings } from "../lecture/settings.js";
import { nameLatent, renamed } from "../models/names.js";
import { button, note } from "../parts/controls.js";
import { div, el, percent, symbolOf } from "../parts/dom.js";
import { passageList } from "./passages.js";

/** @typedef {import("./dictionary.js").Dictionary} Dictionary */

/** A link that opens a scene on a feature, if the course has that scene. @param {SceneContext} context @param {Dictionary} dictionary @param {string} scene @param {string} text @param {number} feature */
function linkTo(context, dictionary, scene, text, feature) {
  const topic = context.outline.find(({ scenes }) => scenes.some(({ name }) => name === scene));
  if (!topic || scene === context.scene) return null;
  const name = dictionary.summary.name ?? "";
  const settings = { scene, dictionary: name, [`${scene}.of`]: name, [`${scene}.feature`]: feature };
  const node = context.link(topic.page, text);
  node.removeAttribute("aria-current");
  const go = () => {
    changeSettings(topic.page, settings);
    if (topic.page === context.page) context.restart();
  };
  node.addEventListener("click", go, true);
  return node;
}

/** @param {SceneContext} context @param {Dictionary} dictionary @param {import("../data/cells.js").Cell<number | null> | import("../data/cells.js").Cell<number>} cell @param {import("../parts/dom.js").Child[]} extras for its heading */
export function featureCard(context, dictionary, cell, ...extras) {
  const { features, promoted, vocabulary, steering, names = {} } = dictionary.recording;
  const input = el("input", { type: "text", maxlength: 80, placeholder: "Name it", "aria-label": "Its name" });
  const [title, status, body] = [el("h2"), note("", { role: "status" }), div("feature-body")];
  const form = el("form", {}, input, el("button", {}, "Keep"));
  const node = el("section", { class: "feature" }, el("header", {}, title, form, status, ...extras), body);

  const keep = async () => {
    if (cell.value === null) return;
    const name = input.value.trim();
    const where = await nameLatent(dictionary.summary, cell.value, name === names[cell.value] ? "" : name);
    if (name && name !== names[cell.value]) status.textContent = `Kept ${where}.`;
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    context.attempt(keep);
  });
  const showName = () => {
    if (cell.value === null) return;
    input.value = dictionary.nameOf(cell.value);
    status.textContent = input.value && !dictionary.names.latents[cell.value] ? "Model-labelled." : "";
  };
  renamed.listen(showName, context.signal);
  cell.follow(showName);

  cell.follow(() => {
    const feature = cell.value;
    if (feature === null) return;
    title.textContent = `Feature ${feature}`;
    const rate = `on ${percent(dictionary.rateOf(feature), 1)} of tokens`;
    const heading = (/** @type {string} */ text, aside = "") =>
      el("h3", {}, text, el("span", { class: "value" }, aside));
    const chips = promoted[feature].map((token) => el("li", {}, vocabulary[token].replace(/^(?=\p{L})/u, "‑").trim()));
    const canSteer = dictionary.isLive || steering.features.includes(feature);
    const links = [
      linkTo(context, dictionary, "features", "On the map", feature),
      canSteer && linkTo(context, dictionary, "steer", "Steer with it", feature),
    ];
    body.replaceChildren(
      heading("Excites it most", features.firings[feature] ? "of its peak" : "nothing in this text does"),
      passageList(dictionary, features.strongest[feature]),
      heading("Across its range", rate),
      passageList(dictionary, features.spread[feature]),
      div("promotes", symbolOf("decoder", heading("Promotes")), el("ul", {}, ...chips), div("links", ...links)),
    );
  });
  return symbolOf("code", node);
}

/** A feature in a list: a button with a bar behind it. @param {Dictionary} dictionary @param {number} feature @param {number} strength from 0 to 1 @param {() => void} onPress */
export const featureButton = (dictionary, feature, strength, onPress) =>
  button([el("span", {}, dictionary.labelOf(feature)), el("span", { class: "value" }, `${feature}`)], onPress, {
    class: "feature-button",
    style: `--strength:${strength.toFixed(2)}`,
    "data-feature": feature,
  });

/** Marks the picked one among some of those. @param {Element} list @param {number | null} picked */
export function markPicked(list, picked) {
  for (const node of list.querySelectorAll("[data-feature]")) {
    node.setAttribute("aria-pressed", String(node.getAttribute("data-feature") === String(picked)));
  }
}
