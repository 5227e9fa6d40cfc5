// The glossary: its terms are marked in a page's words, and give their definition on hover, focus or tap.
import { el, rich } from "../parts/dom.js";

/** @typedef {{name: string, spellings: string[], definition: string}} Term see aeviz/ui/lecture/glossary.py */

const CAPTIONS = ".stage :is(figcaption > span, .sentence, .stat > span, .note)";
const UNMARKED = "a, button, code, dfn, dt, output, sub, sup, svg, .term";
const MARGIN = 8; // pixels between a definition and the edge of the window

/** @param {string} spelling */
function wholeWord(spelling) {
  const [before, after] = [
    /^[a-z]/i.test(spelling) ? "(?<![A-Za-z])" : "",
    /[a-z]$/i.test(spelling) ? "(?![A-Za-z])" : "",
  ];
  return before + spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + after;
}

/** @param {Node} root */
export function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const found = [];
  while (walker.nextNode()) found.push(/** @type {Text} */ (walker.currentNode));
  return found;
}

/** @param {Term[]} terms */
export const definitionList = (terms) =>
  el(
    "dl",
    { class: "definitions" },
    ...terms.map(({ name, definition }) => el("div", {}, el("dt", {}, name), el("dd", {}, ...rich(definition)))),
  );

export class Glossary {
  tip = el("p", { class: "tip", id: "definition", role: "tooltip", hidden: true });
  /** @type {Element | null} */
  #shown = null;

  /** @param {Term[]} terms */
  constructor(terms) {
    this.terms = terms;
    this.bySpelling = new Map(terms.flatMap((term) => term.spellings.map((spelling) => [spelling, term])));
    const longestFirst = [...this.bySpelling.keys()].sort((a, b) => b.length - a.length);
    this.pattern = new RegExp(`(${longestFirst.map(wholeWord).join("|") || "(?!)"})`, "g");
  }

  /** @param {string} text */
  termsIn(text) {
    return [...new Set(text.match(this.pattern))].flatMap((spelling) => this.bySpelling.get(spelling) ?? []);
  }

  /** @param {string} spelling */
  term(spelling, isFocusable = true) {
    return el("span", { class: "term", role: "term", tabindex: isFocusable && 0 }, spelling);
  }

  /** Marks the first use of each term in these elements. @param {Element[]} roots */
  mark(roots, isFocusable = true) {
    const marked = roots.flatMap((root) => [...root.querySelectorAll(".term, dfn")]);
    const seen = new Set(marked.flatMap((node) => this.termsIn(node.textContent ?? "")));
    for (const node of roots.flatMap(textNodes)) {
      if (node.parentElement?.closest(UNMARKED)) continue;
      const parts = node.data.split(this.pattern).map((part, i) => {
        const term = i % 2 ? this.bySpelling.get(part) : undefined;
        if (!term || seen.has(term)) return part;
        seen.add(term);
        return this.term(part, isFocusable);
      });
      if (parts.some((part) => typeof part !== "string")) node.replaceWith(...parts);
    }
  }

  /** @param {Element | null} node a marked term, or none to hide the definition */
  define(node) {
    const term = this.bySpelling.get(node?.textContent ?? "");
    this.#shown?.removeAttribute("aria-describedby");
    this.#shown = node;
    this.tip.hidden = !term;
    if (!node || !term) return;
    node.setAttribute("aria-describedby", this.tip.id);
    this.tip.replaceChildren(el("span", {}, el("b", {}, `${term.name}: `), ...rich(term.definition)));
    const [word, { offsetWidth, offsetHeight }] = [node.getBoundingClientRect(), this.tip];
    const left = Math.max(MARGIN, Math.min(word.left, innerWidth - offsetWidth - 3 * MARGIN));
    const top = word.bottom + offsetHeight + MARGIN > innerHeight ? word.top - offsetHeight : word.bottom;
    Object.assign(this.tip.style, { left: `${left}px`, top: `${top}px` });
  }

  /** A definition stays while it is pointed at, and Escape hides it. @param {HTMLElement} root @param {AbortSignal} signal */
  follow(root, signal) {
    const tree = () => /** @type {Document | ShadowRoot} */ (root.getRootNode());
    /** @type {Element | null} */
    let target = null;
    /** Not on pointerover, which a resting mouse also sends when the keyboard scrolls. @param {PointerEvent} event */
    const point = (event) => {
      if (event.target === target && event.type === "pointermove") return;
      target = /** @type {Element} */ (event.target);
      if (target.closest(".tip")) return;
      // A scene rewrites its captions as it likes, so they are marked only when they are pointed at.
      const caption = root.matches(".reads") && target.closest(CAPTIONS);
      if (caption) {
        this.mark([caption], false);
        target = tree().elementFromPoint(event.clientX, event.clientY);
      }
      this.define(target?.closest(".term") ?? null);
    };
    for (const kind of /** @type {const} */ (["pointermove", "pointerdown"])) root.addEventListener(kind, point);
    root.addEventListener("focusin", ({ target }) => this.define(/** @type {Element} */ (target).closest(".term")));
    root.addEventListener("scroll", () => this.define(this.#shown?.matches(":focus") ? this.#shown : null), true);
    addEventListener("keydown", ({ key }) => key === "Escape" && this.define(null), { signal });
  }
}
