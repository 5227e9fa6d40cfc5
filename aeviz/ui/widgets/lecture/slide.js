// One page of the lecture: the heading with its formula, the stage with its scene, and the question below.
import { borrowPad, restoreDigit, returnPad } from "../data/digit.js";
import { limits } from "../data/limits.js";
import { afterPaint } from "../data/pacing.js";
import { ask, messageOf, once, Problem, send, stored } from "../data/server.js";
import { loadCatalog } from "../models/catalog.js";
import { button, buttons } from "../parts/controls.js";
import { down, el, rich } from "../parts/dom.js";
import { PHONE } from "../parts/theme.js";
import { Explanation } from "../reading/explanation.js";
import { perform } from "./autoplay.js";
import { SceneContext } from "./context.js";
import { openDetails, openSave, openShare } from "./dialogs.js";
import { formula, lightSymbols } from "./formula.js";
import { Frame } from "./frame.js";
import { openKeys } from "./keys.js";
import { followLink, startScene } from "./links.js";
import { stopsOf } from "./presenting.js";
import { changeSettings, settingsOf } from "./settings.js";
import { versionFor, wordsFor } from "./versions.js";

/**
 * @typedef {Record<"widget" | "name" | "tab" | "title" | "formula" | "idea" | "try_this" | "predict" | "answer" | "start", string>
 *   & {choices: string[], show_me: import("./autoplay.js").Step[], given: Record<string, any>,
 *   versions: Record<string, object>, reading: import("../reading/explanation.js").Reading | null}} Scene
 */
/** @typedef {{page: string, source: string, menu: string, title: string, formula: string, scenes: Scene[], detail: string[]}} Slide */
/** @typedef {{slide: Slide, outline: Topic[], glossary: import("../reading/terms.js").Term[]}} PageData see aeviz/ui/lecture/course.py */

/** @param {Scene} scene */
export const nameOf = (scene) => scene.name || scene.widget;

const SHEETS = [
  "parts/patterns",
  "explore/explore",
  "lecture/slide",
  "parts/parts",
  "classroom/classroom",
  "reading/reading",
  "training/training",
  "words/words",
  "photos/photos",
];

/** The import map of a bundle leads to the copy that came with it. @param {string} name */
async function styleSheet(name) {
  const { href } = new URL(`../${name}.css`, import.meta.url);
  return new CSSStyleSheet().replace(await (await ask(import.meta.resolve(href))).text());
}

export const styleSheets = () => once("style sheets", () => Promise.all(SHEETS.map(styleSheet)));

/** A browser reports a missing module as it does a lost connection, so the server is asked which it was. @param {string} widget */
async function importScene(widget) {
  const { href } = new URL(`../scenes/${widget}.js`, import.meta.url);
  return import(href).catch(async () => {
    if ((await send(href)).status === 404) {
      throw new Problem(`There is no widget “${widget}”: widgets/scenes/${widget}.js does not exist.`);
    }
    await ask(href);
    return import(`${href}?${Date.now()}`); // a module that failed once is not fetched again from the same address
  });
}

/** @param {string} widget */
const sceneModule = (widget) => once(`scene ${widget}`, () => importScene(widget));

class Page extends Frame {
  /** @type {SceneContext | undefined} */
  context;
  /** The one that the scene shows, if it has said so. @type {Summary | undefined} */
  model;
  autoplay = new AbortController();
  stage = el("div", { class: "stage", "aria-busy": "true" });
  title = el("h1");
  idea = el("p", { class: "idea" });
  maths = el("div", { class: "maths" });
  question = el("p", { class: "question", "aria-live": "polite" });
  task = el("p", { class: "try" });
  /** On a phone the footer is out of view while Show me plays, so its words are repeated here. */
  subtitle = el("p", { class: "subtitle", "aria-hidden": "true" });
  unfolder = el("div", { class: "unfold" });
  showButton = button("Show me", () => this.showMe(), { title: "Key: S" });
  askButton = button("Ask", () => this.ask(), { hidden: true, title: "Ask the class. Key: A" });
  toClass = Object.assign(this.link("class", "Class"), { className: "button", hidden: true, title: "Key: C" });
  answerButton = button("Answer", () => this.explanation.offerChoices() || this.reveal(true));
  tabs = this.slide.scenes.map((scene) => button(scene.tab, () => this.showScene(nameOf(scene))));

  /** @param {PageData} data @param {import("./frame.js").Host} host @param {AbortSignal} signal */
  constructor(data, host, signal) {
    super(data, host, signal);
    const go = (/** @type {string} */ page, /** @type {string} */ scene) => {
      this.goTo({ page, scene, line: 0 });
      this.explanation.enter(this.title); // the button that was pressed goes with its text
    };
    const next = () => {
      const scenes = stopsOf(this.outline).filter(({ line }) => line === 0);
      const { page, scene = "" } =
        scenes[scenes.findIndex(({ page, scene }) => page === this.stop.page && scene === this.stop.scene) + 1];
      go(page, scene);
    };
    const actions = { go, next, reveal: () => this.reveal(true), rebuild: () => this.build() };
    this.explanation = new Explanation(this.root, data.glossary, actions, signal);
  }

  get words() {
    return wordsFor(this.scene, this.model);
  }

  /** The projector and an embed have the scene alone. */
  get reading() {
    return this.isPresenting || this.host.isEmbedded ? null : this.scene.reading;
  }

  get latex() {
    return this.scene.given.lines ? "" : this.scene.formula || this.slide.formula;
  }

  get scene() {
    const kept = settingsOf(this.slide.page).scene;
    return this.slide.scenes.find((scene) => nameOf(scene) === kept) ?? this.slide.scenes[0];
  }

  get stop() {
    const scene = nameOf(this.scene);
    const line = Number(settingsOf(this.slide.page)[`${scene}.line`]);
    return { page: this.slide.page, scene, line: line in (this.scene.given.lines ?? []) ? line : 0 };
  }

  parts() {
    const bar = this.bar(
      this.toClass,
      button("Save", () => this.context && openSave(this.stage, this.context)),
      button("Share", () => this.context?.attempt(() => this.context && openShare(this.context))),
    );
    const tabs = this.tabs.length > 1 && el("nav", { class: "tabs", "aria-label": "Scenes" }, ...this.tabs);
    const details = () => openDetails(this.slide.title, this.slide.detail, Boolean(this.context?.catalog.server));
    const next = !this.host.isEmbedded && button("Next", () => this.step(1), { class: "primary" });
    const reset = !this.scene.given.html && button("Reset", () => this.reset(), { title: "Key: R" });
    const { explanation } = this;
    const more = [explanation.readButton, this.slide.detail.length > 0 && button("Details", details)];
    const aside = el("div", { class: "aside" }, ...more, reset, button("Keys", openKeys));
    const main = el("div", {}, this.askButton, this.showButton, this.answerButton, next);
    const actions = el("div", { class: "actions" }, main, aside);
    const heading = el("div", { class: "heading" }, this.title, tabs, this.place, this.idea, this.maths);
    heading.append(explanation.unfolder, explanation.unfolded);
    const footer = el("div", { class: "footer" }, el("div", {}, this.question, this.task), this.unfolder, actions);
    const slide = el(
      this.host.hasMain ? "div" : "main",
      { class: "slide" },
      heading,
      this.stage,
      footer,
      this.subtitle,
    );
    return [bar, slide, explanation.node, el("p", { class: "loading" }, "Loading…")];
  }

  /** Writes the scene's words, as they are true of the model shown. */
  tell() {
    const { title, idea, try_this, choices, show_me } = this.words;
    const server = this.context?.catalog.server;
    this.title.textContent = title || this.slide.title;
    this.idea.replaceChildren(el("span", {}, ...rich(idea)));
    this.task.replaceChildren(el("span", {}, el("strong", {}, "Try this "), ...rich(try_this)));
    this.askButton.hidden = !(server?.inRoom && server.isHost && choices.length);
    this.showButton.hidden = !show_me.length;
    this.reveal(this.answerButton.disabled);
  }

  /** @param {SceneContext} context @param {Summary} model */
  retell(context, model) {
    if (context.signal.aborted) return;
    const before = JSON.stringify(this.words);
    this.model = model;
    if (JSON.stringify(this.words) === before) return;
    this.tell();
    if (!this.root.matches(".building")) this.explain(context);
  }

  /** @param {SceneContext} context */
  async explain(context) {
    const { reading, model, explanation } = this;
    if (!reading) return;
    const isRetold = model?.shipped === false || Object.keys(versionFor(this.scene, model)).length > 0;
    const show = async () => {
      await explanation.show(context, this.words, reading, this.latex, isRetold);
      if (this.reading) explanation.glossary.mark([this.title, this.idea, this.question, this.task]);
    };
    await context.attempt(show, "formula", context.restart);
  }

  /** @param {boolean} answered */
  reveal(answered) {
    const { predict, answer, try_this } = this.words;
    const lead = el("strong", {}, answered ? "Answer " : "Predict ");
    this.question.replaceChildren(el("span", {}, lead, ...rich(answered ? answer : predict)));
    this.question.hidden = !predict;
    this.task.hidden = (answered && Boolean(answer)) || !try_this;
    this.answerButton.disabled = answered;
    this.answerButton.hidden = !answer;
    if (answered && this.reading) this.explanation.glossary.mark([this.question]);
  }

  /** @param {string} scene */
  showScene(scene) {
    this.context?.stop();
    this.endShowMe();
    changeSettings(this.slide.page, { scene });
    this.reveal(false);
    this.build();
  }

  /** @param {import("./presenting.js").Stop} stop */
  arrive({ scene = "", line }) {
    changeSettings(this.slide.page, { [`${scene}.line`]: line });
    const shown = scene === this.context?.scene && this.context.settings.cells.get("line");
    if (shown) shown.set(line);
    else this.showScene(scene);
  }

  /** Ends the scene, so that it is next built as it opens. @param {(key: string) => boolean} kept */
  forgetScene(kept = () => false) {
    this.context?.stop();
    this.context?.settings.forgetAll(kept);
    if (this.scene.start) changeSettings(this.slide.page, { [`${nameOf(this.scene)}.started`]: "reset" });
  }

  /** Puts the scene back as it opens. The drawing is the visitor's, and stays. */
  reset() {
    this.forgetScene();
    this.showScene(nameOf(this.scene));
  }

  ask() {
    if (this.words.choices.length) this.askClass?.(this.words);
  }

  /**
   * It starts from the scene as it opens, but on the visitor's own model if she has picked one. What it puts on the pad
   * stays beside the answer, until she wants the pad or leaves the scene.
   */
  async showMe() {
    if (!this.context || !this.words.show_me.length) return;
    this.autoplay.abort();
    const playing = new AbortController();
    this.autoplay = playing;
    const { settings, catalog } = this.context;
    const own = catalog.models.filter(({ shipped }) => !shipped).map(({ name }) => name);
    this.forgetScene((key) => settings.brought.has(key) || own.includes(settings.cells.get(key)?.value));
    if (!this.scene.start) borrowPad(limits.FIRST_DIGIT);
    this.reveal(false);
    await this.build();
    if (playing.signal.aborted) return;
    this.context.stopPlayers();
    this.stage.scrollIntoView({ block: PHONE.matches ? "start" : "nearest" });
    this.subtitle.replaceChildren(...rich(this.words.try_this).flatMap((part) => part || []));
    await perform(this.words.show_me, this.stage, playing.signal, () => this.context);
    if (playing.signal.aborted) return;
    this.reveal(true);
    const isInView = this.question.getBoundingClientRect().bottom < innerHeight;
    this.subtitle.replaceChildren(...rich(isInView ? "" : this.words.answer).flatMap((part) => part || []));
    playing.abort();
  }

  endShowMe() {
    this.autoplay.abort();
    this.subtitle.replaceChildren();
    returnPad();
  }

  showBusy() {
    const { context, tasks } = this;
    const isBusy = !context || context.signal.aborted || context.running + tasks.running > 0;
    this.stage.setAttribute("aria-busy", String(isBusy));
  }

  /** Builds the current scene. The old one stays in view until the new one is there. @param {string} [notice] */
  async build(notice = "") {
    const [scene, { page }] = [this.scene, this.slide];
    this.root.classList.add("building");
    this.context?.stop();
    this.showBusy();
    const catalog = await loadCatalog();
    notice ||= await startScene(this.slide, nameOf(scene), scene.start, catalog);
    if (this.signal.aborted || scene !== this.scene) return;
    if (nameOf(scene) !== this.context?.scene) {
      this.model = undefined;
      this.reveal(false);
    }
    this.context?.stop();
    this.locate();
    this.notices.clear("host");
    this.notices.set(notice, "link");
    const { latex } = this;
    const maths = formula(page, latex);
    /** @type {SceneContext} */
    const context = new SceneContext(page, nameOf(scene), scene.given, catalog, {
      outline: this.outline,
      restart: () => this.build(),
      link: (to, text, settings) => this.link(to, text, settings),
      placeholder: (node) => this.fillStage(context, [node]),
      listing: scene.reading?.listing,
      showing: (model) => this.retell(context, model),
      tasks: this.tasks,
      value: maths.value,
    });
    this.context = context;
    for (const [i, tab] of this.tabs.entries()) tab.setAttribute("aria-current", `${this.slide.scenes[i] === scene}`);
    this.tell();
    this.explanation.prepare(this.reading);
    this.root.classList.toggle("in-room", catalog.server?.inRoom === true);
    this.toClass.hidden = !catalog.server?.inRoom || page === "class";
    this.maths.replaceChildren(maths.node);
    await context.attempt(() => this.stageScene(context, scene.widget), "scene");
    if (!context.signal.aborted) this.host.onScene?.(context);
    if (!latex && !this.reading) return;
    await afterPaint();
    await Promise.all([latex && context.attempt(maths.draw, "formula", context.restart), this.explain(context)]);
  }

  /** @param {SceneContext} context @param {string} widget */
  async stageScene(context, widget) {
    const focused = this.root.querySelector(":focus");
    const nodes = await sceneModule(widget)
      .then((module) => module.default(context))
      .catch((error) => {
        if (context.signal.aborted) return [];
        const words = el("p", {}, messageOf(error, `The widget “${widget}”`));
        const again = buttons(button("Try again", context.restart));
        return [el("div", { class: "empty" }, words, down(22, ...context.pickers, again))];
      });
    this.fillStage(context, nodes, focused);
  }

  /** @param {SceneContext} context @param {import("../parts/dom.js").Child[]} nodes @param {Element | null} [focused] whose successor gets the focus */
  fillStage(context, nodes, focused) {
    if (context.signal.aborted) return;
    this.stage.replaceChildren(...nodes.flatMap((node) => node || []));
    this.root.classList.remove("building");
    const tab = this.tabs[this.slide.scenes.indexOf(this.scene)];
    tab.parentElement?.scrollTo(tab.offsetLeft - innerWidth / 3, 0);
    this.unfolder.replaceChildren(context.unfolder ?? "");
    this.stage.dataset.scene = context.scene;
    if (focused?.matches(".unfolder")) context.unfolder?.focus();
    const label = focused?.getAttribute("aria-label");
    [...this.stage.querySelectorAll("select")].find((node) => node.getAttribute("aria-label") === label)?.focus();
  }

  async start() {
    const { signal } = this;
    lightSymbols(this.root);
    /** @param {Event} event */
    const interrupt = (event) => {
      if (!this.autoplay.signal.aborted) this.endShowMe();
      this.context?.stopPlayers(event.composedPath());
    };
    for (const kind of ["pointerdown", "input", "keydown"]) this.stage.addEventListener(kind, interrupt, true);
    for (const kind of ["pointerdown", "keydown", "wheel"]) {
      const clear = () => this.autoplay.signal.aborted && this.subtitle.replaceChildren();
      this.root.addEventListener(kind, clear, { passive: true });
    }
    /** With nothing in focus the keys would scroll the document, and it is the root that scrolls. @param {KeyboardEvent} event */
    const scrollByKeys = ({ target, key }) => {
      if (target !== document.body || !this.reading || !["PageDown", "ArrowDown", "End", " "].includes(key)) return;
      this.title.tabIndex = -1;
      this.title.focus({ preventScroll: true });
    };
    addEventListener("keydown", scrollByKeys, { signal });
    const screen = () => `${PHONE.matches} ${this.isPresenting && innerWidth}`;
    let builtFor = screen();
    const refit = () => {
      if (builtFor !== screen()) this.build();
      builtFor = screen();
    };
    addEventListener("resize", refit, { signal });
    signal.addEventListener("abort", () => [this.context?.stop(), this.endShowMe()]);
    const catalog = await loadCatalog();
    restoreDigit();
    const notice = await followLink(this.slide, catalog);
    await this.build(notice);
    // The answer makes the server import torch, which an upload or a later page would otherwise wait for.
    const { server } = catalog;
    if (server && (server.isHost || !server.inRoom)) setTimeout(() => stored("api/device").catch(() => {}), 1000);
  }
}

/** Shows a page until `signal` aborts. @param {ShadowRoot | Document} styled @param {ParentNode} parent @param {PageData} data @param {import("./frame.js").Host} host @param {AbortSignal} signal */
export async function showSlide(styled, parent, data, host, signal) {
  const { scenes } = data.slide;
  if (scenes.length) Promise.allSettled([loadCatalog(), sceneModule(scenes[0].widget)]);
  styled.adoptedStyleSheets = await styleSheets();
  if (signal.aborted) return;
  const page = new (scenes.length ? Page : Frame)(data, host, signal);
  await page.open(parent).catch((error) => page.notices.set(messageOf(error), "page", () => location.reload()));
}
