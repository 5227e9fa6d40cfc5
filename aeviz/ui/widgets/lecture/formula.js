// A formula that Python has typeset. Its symbols have their colours, and its terms can show their live values.
import { stored } from "../data/server.js";
import { el, svg, symbolOf } from "../parts/dom.js";

/** @param {string} page @param {string} latex one of that page's formulas */
export function formula(page, latex) {
  const node = el("div", { class: "formula" });
  /** @type {Map<string, {text: string, shown?: HTMLElement}>} */
  const values = new Map();
  /** Where each role's widest term has its middle, as a fraction of the width. @type {Map<string, number[]>} */
  const terms = new Map();

  /** @param {string} role @param {string} text */
  const value = (role, text) => {
    const entry = values.get(role) ?? { text };
    values.set(role, Object.assign(entry, { text }));
    const middle = terms.get(role)?.[0];
    if (middle === undefined) return;
    entry.shown ??= node.appendChild(symbolOf(role, el("output", { "aria-live": "off", style: `left:${middle}%` })));
    entry.shown.textContent = text;
  };

  /** The node must be on the page by now, since its terms are measured. */
  const draw = async () => {
    const { svg: source, text, width: ems } = (await stored(`formulas/${page}.json`))[latex];
    node.innerHTML = source;
    const drawn = /** @type {SVGSVGElement} */ (node.firstElementChild);
    const { x: left, width, height } = drawn.viewBox.baseVal;
    drawn.setAttribute("role", "img");
    drawn.setAttribute("aria-label", text);
    node.style.width = `min(${ems}, ${width / height} * var(--tallest-formula, 100em))`;
    for (const group of drawn.querySelectorAll("g")) {
      const [role, box] = [group.dataset.symbol, group.getBBox()];
      if (!role) continue;
      const around = { x: box.x - 2, y: box.y - 3, width: box.width + 4, height: box.height + 6, rx: 4 };
      symbolOf(role, group).prepend(svg("rect", { ...around, class: "spot" }));
      if (box.width > (terms.get(role)?.[1] ?? -1)) {
        terms.set(role, [(100 * (box.x + box.width / 2 - left)) / width, box.width]);
      }
    }
    for (const [role, { text }] of values) value(role, text);
  };
  return { node, draw, value };
}

/** Pointing at a symbol lights it everywhere: in the formula, its lines of code, the words and the picture. @param {HTMLElement} root */
export function lightSymbols(root) {
  /** @type {string | null | undefined} */
  let lit;
  root.addEventListener("pointerover", (event) => {
    const pointed = /** @type {Element} */ (event.target).closest(
      ":is(.heading, .lines, .footer, .explanation) [data-symbol]",
    );
    const role = pointed?.getAttribute("data-symbol");
    if (role === lit) return;
    lit = role;
    for (const node of root.querySelectorAll("[data-symbol]")) {
      node.classList.toggle("lit", node.getAttribute("data-symbol") === role);
    }
    for (const line of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(".listing .line"))) {
      line.classList.toggle("lit", Boolean(role && line.dataset.symbols?.split(" ").includes(role)));
      line.style.setProperty("--lit", `var(--${role})`);
    }
  });
}
