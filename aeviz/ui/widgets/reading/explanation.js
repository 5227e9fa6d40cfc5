// Reading mode: what stands below a scene, or beside it, for someone who learns alone.
import { keep, kept } from "../data/storage.js";
import { formula } from "../lecture/formula.js";
import { button } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { div, el } from "../parts/dom.js";
import { imports, listing } from "./listing.js";
import { openProgress } from "./progress.js";
import { inline, paragraph } from "./prose.js";
import { quiz } from "./quiz.js";
import { definitionList, Glossary, textNodes } from "./terms.js";

/**
 * @typedef {object} Reading see aeviz/ui/lecture/reading.py
 * @property {string[]} paragraphs @property {string} today @property {string} listing
 * @property {import("./quiz.js").Question[]} questions
 * @property {{title: string, defined: string[]} | null} next the scene that follows, and the terms that it brings
 */
/**
 * @typedef {object} Actions
 * @property {() => void} reveal @property {() => void} next @property {() => void} rebuild
 * @property {(page: string, scene: string) => void} go
 */

const OTHER_MODEL = "The text is about the model that the course opens this scene with.";

export class Explanation {
  node = el("section", { class: "explanation", "aria-label": "Explanation", hidden: true });
  /** The same lines, under the formula in the heading. */
  unfolded = el("div", { class: "unfolded", hidden: true });
  unfolder = button("PyTorch", () => this.unfold(this.unfolded.hidden === true), { class: "lines-of", hidden: true });
  readButton = button("Read ↓", () => this.enter(this.node.querySelector(".text")), { hidden: true });
  #terms;
  /** @type {Reading | null} */
  #reading = null;
  /** @type {Glossary | undefined} */
  #glossary;

  /** @param {HTMLElement} root of the page @param {import("./terms.js").Term[]} terms @param {Actions} actions @param {AbortSignal} signal */
  constructor(root, terms, actions, signal) {
    this.root = root;
    this.actions = actions;
    this.signal = signal;
    this.#terms = terms;
    root.classList.toggle("beside", kept("beside") === true);
    this.unfold(false);
  }

  /** Made on first use, so that the first picture does not wait for it. */
  get glossary() {
    if (!this.#glossary) {
      this.#glossary = new Glossary(this.#terms);
      this.#glossary.follow(this.root, this.signal);
      this.root.querySelector(".slide")?.append(this.#glossary.tip);
    }
    return this.#glossary;
  }

  /** @param {boolean} isOpen */
  unfold(isOpen) {
    this.unfolded.hidden = !isOpen;
    this.unfolder.setAttribute("aria-expanded", String(isOpen));
  }

  /** Brings a part into view, and gives it the focus. @param {HTMLElement | null} part */
  enter(part) {
    if (!part) return false;
    part.tabIndex = -1;
    part.focus({ preventScroll: true });
    part.scrollIntoView({ block: "nearest" });
    return true;
  }

  /** Leads to the choices, if there are any that she has still to solve. */
  offerChoices() {
    return !this.node.querySelector(".options .right") && this.enter(this.node.querySelector(".quiz"));
  }

  /** Makes room for a scene's text, or takes it away. @param {Reading | null} reading */
  prepare(reading) {
    if (reading === this.#reading) return;
    this.#reading = reading;
    this.root.scrollTo(0, 0);
    this.root.classList.toggle("reads", Boolean(reading));
    this.node.hidden = this.readButton.hidden = !reading;
    this.node.replaceChildren();
    this.#glossary?.define(null);
    this.unfolder.hidden = !reading?.listing;
    this.unfolded.replaceChildren(reading?.listing ? listing(reading.listing) : "");
  }

  /**
   * @param {SceneContext} context @param {import("../lecture/slide.js").Scene} words of the scene, for the model shown
   * @param {Reading} reading @param {string} latex @param {boolean} isRetold for another model than the scene's own
   */
  async show(context, words, reading, latex, isRetold) {
    if (context.signal.aborted || reading !== this.#reading) return;
    const { glossary, actions } = this;
    const question = reading.questions.find(({ choices }) => String(choices) === String(words.choices));
    /** @param {HTMLElement} verdict @param {boolean} isRight */
    const onPick = (verdict, isRight) => {
      glossary.mark([verdict]);
      if (isRight) actions.reveal();
    };
    const today = el(
      "p",
      { class: "today" },
      el("strong", {}, "Why it matters today. "),
      ...inline(context, reading.today),
    );
    const text = div(
      "text",
      el("h2", {}, "What is going on"),
      isRetold && el("p", { class: "now" }, OTHER_MODEL),
      ...reading.paragraphs.map((each) => paragraph(context, each)),
      reading.today && today,
    );
    const maths = formula(context.page, latex);
    const lines =
      reading.listing &&
      div("in-pytorch", el("h2", {}, "In PyTorch"), maths.node, listing(reading.listing), imports(reading.listing));
    const used = el("ul", { class: "used" });
    const side = div("margin", lines, el("h2", {}, "Terms and symbols here"), used);
    const asked = question ? quiz(context, words, question, onPick) : "";
    this.node.replaceChildren(asked, text, side, this.#onward(context, reading));
    glossary.mark([text]);
    if (asked) glossary.mark([asked]);
    if (latex && lines) await maths.draw();
    const written = [...this.root.querySelectorAll("h1, .idea, .stage, .question, .try")].flatMap(textNodes);
    const formulas = [...this.root.querySelectorAll(".formula svg")].map((node) => node.getAttribute("aria-label"));
    const all = [
      ...written.filter((node) => !node.parentElement?.closest("option")).map(({ data }) => data),
      ...formulas,
    ];
    const names = glossary.termsIn(all.join(" , ")).map(({ name }) => name);
    used.replaceChildren(...[...new Set(names)].map((name) => el("li", {}, glossary.term(name))));
  }

  /** The next scene's new terms, so that she has them before she meets them. @param {SceneContext} context @param {Reading} reading */
  #onward({ outline }, { next }) {
    const { glossary, actions, root } = this;
    const terms = glossary.termsIn(next?.defined.join(" , ") ?? "");
    const sorted = () => [...glossary.terms].sort((a, b) => a.name.localeCompare(b.name, "en"));
    const openGlossary = () => {
      const list = el("div", { tabindex: 0, role: "group", "aria-label": "Terms" }, definitionList(sorted()));
      openDialog("Glossary", list).classList.add("wide");
    };
    const place = button("Text beside the scene", () => {
      keep("beside", root.classList.toggle("beside"));
      place.setAttribute("aria-pressed", String(root.matches(".beside")));
      root.scrollTo(0, 0);
    });
    place.className = "widest-only";
    place.setAttribute("aria-pressed", String(root.matches(".beside")));
    const ways = div(
      "ways",
      next && button(`Go on: ${next.title}`, actions.next, { class: "primary" }),
      button("Glossary", openGlossary),
      button("Your progress", () => openProgress(outline, actions.go, actions.rebuild)),
      place,
    );
    return div(
      "onward",
      terms.length > 0 && el("h2", {}, "For the next scene"),
      terms.length > 0 && definitionList([...new Set(terms)]),
      ways,
    );
  }
}
