// A scene's words, as they are true of the model that it shows; see `Version` in aeviz/ui/lecture/slides.py.

/** @typedef {import("./slide.js").Scene} Scene */

/** The words that differ for this model. The first key that matches it counts. @param {Scene} scene @param {Summary} [model] @returns {Partial<Scene>} */
export function versionFor({ versions }, model) {
  if (!model) return {};
  const { name, source, kind } = model;
  const key = Object.keys(versions).find((each) => [name, source, kind.name, "other"].includes(each));
  return Object.fromEntries(Object.entries(key ? versions[key] : {}).filter(([, words]) => words !== null));
}

/** @param {Scene} scene @param {Summary} [model] @returns {Scene} */
export function wordsFor(scene, model) {
  const words = { ...scene, ...versionFor(scene, model) };
  const noun = model?.noun ?? "image";
  const fill = (/** @type {string} */ text) => text.replaceAll("{noun}", noun);
  for (const key of /** @type {const} */ (["title", "idea", "try_this", "predict", "answer"]))
    words[key] = fill(words[key]);
  return { ...words, choices: words.choices.map(fill) };
}
