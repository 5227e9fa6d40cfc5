// The bar: four chapters, of which the current one shows its pages.
import { el } from "../parts/dom.js";

/** The pages by chapter. An opening page may be in none. @param {Topic[]} topics @returns {[string, Topic[]][]} */
export const chaptersOf = (topics) =>
  [...new Set(topics.flatMap(({ chapter }) => chapter || []))].map((name) => [
    name,
    topics.filter(({ chapter }) => chapter === name),
  ]);

/** @param {Topic[]} outline @param {string} page @param {(page: string, text: string) => HTMLElement} link @param {HTMLElement[]} tools */
export function bar(outline, page, link, tools) {
  const brand = link(outline[0].page, "aeviz");
  brand.prepend(el("img", { src: new URL("../icon.svg", import.meta.url).href, alt: "" }));
  const chapters = chaptersOf(outline).flatMap(([name, topics]) => {
    const isOpen = topics.some((topic) => topic.page === page);
    const head = link(topics[0].page, name);
    head.className = isOpen ? "chapter open" : "chapter";
    head.removeAttribute("aria-current");
    const isAlone = topics.length === 1 && topics[0].menu === name;
    if (!isOpen || isAlone) return [head];
    return [head, el("div", { class: "pages" }, ...topics.map((topic) => link(topic.page, topic.menu)))];
  });
  const menu = el("nav", { "aria-label": "Chapters" }, ...chapters);
  return el("header", { class: "bar" }, brand, menu, el("div", { class: "tools" }, ...tools));
}
