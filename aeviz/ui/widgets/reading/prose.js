// A paragraph of a scene's text: `rich` words with **new terms**, `code`, [links](page) and live {=numbers}.
import { el, rich } from "../parts/dom.js";
import { textNodes } from "./terms.js";

/** A link to a page that this course lacks is plain text. @param {SceneContext} context @param {string} text @param {string} to */
function linkTo(context, text, to) {
  if (to.startsWith("https://")) return el("a", { href: to }, text);
  const topic = context.outline.find(({ source }) => source === to);
  return topic ? context.link(topic.page, text) : text;
}

/** @param {SceneContext} context @param {string} text @returns {import("../parts/dom.js").Child[]} */
export const inline = (context, text) =>
  text.split(/(\*\*.+?\*\*|`.+?`|\[[^[\]]+\]\(\S+?\))/).flatMap((part, i) => {
    if (i % 2 === 0) return rich(part);
    if (part[0] === "*") return el("dfn", {}, ...rich(part.slice(2, -2)));
    if (part[0] === "`") return el("code", {}, part.slice(1, -1));
    const [label, to] = part.slice(1, -1).split("](");
    return linkTo(context, label, to);
  });

/** One with live numbers is shown while the scene gives all of them. @param {SceneContext} context @param {string} text */
export function paragraph(context, text) {
  const node = el("p", {}, ...inline(context, text));
  /** @type {[string, HTMLElement][]} */
  const numbers = [];
  /** @param {string} name */
  const number = (name) => {
    const output = el("output", { "aria-live": "off" });
    numbers.push([name, output]);
    return output;
  };
  for (const words of textNodes(node)) {
    words.replaceWith(...words.data.split(/\{=(\w+)\}/).map((part, i) => (i % 2 ? number(part) : part)));
  }
  if (!numbers.length) return node;
  node.className = "now";
  context.numbers.follow(() => {
    for (const [name, output] of numbers) {
      const value = String(context.numbers.value[name] ?? "");
      if (output.textContent !== value) output.textContent = value;
    }
    node.hidden = numbers.some(([, output]) => !output.textContent);
  }, context.signal);
  return node;
}
