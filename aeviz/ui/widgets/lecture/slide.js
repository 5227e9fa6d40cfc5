// One page of the lecture: the heading with its formula, the stage with its scene, and the question below.

import { askClass, followQuestions } from "../classroom/questions.js";
import { restoreDigit } from "../data/digit.js";
import { afterPaint } from "../data/pacing.js";
import { ask, once, Problem, stored } from "../data/server.js";
import { loadCatalog } from "../models/catalog.js";
import { button, buttons } from "../parts/controls.js";
import { down, el, rich } from "../parts/dom.js";
import { PHONE } from "../parts/theme.js";
import { perform } from "./autoplay.js";
import { SceneContext } from "./context.js";
import { openDetails, openSave, openShare } from "./dialogs.js";
import { formula, lightSymbols } from "./formula.js";
import { Frame } from "./frame.js";
import { followLink, startScene } from "./links.js";
import { changeSettings, settingsOf } from "./settings.js";

/**
 * @typedef {Record<"widget" | "name" | "tab" | "title" | "formula" | "idea" | "try_this" | "predict" | "answer" | "start", string>
 *   & {choices: string[], show_me: import("./autoplay.js").Step[], given: Record<string, any>}} Scene
 */
/** @typedef {{page: string, source: string, menu: string, title: string, formula: string, scenes: Scene[], detail: string[], opens_on: number}} Slide */
/** @typedef {{slide: Slide, outline: import("./context.js").Topic[]}} PageData see aeviz/ui/slides.py */

/** @param {Scene} scene */
export const nameOf = (scene) => scene.name || scene.widget;

/** @param {string} name */
const styleSheet = (name) =>
  once(name, async () => new CSSStyleSheet().replace(await (await ask(new URL(`../${name}`, import.meta.url))).text()));

export const styleSheets = () =>
  Promise.all(["lecture/slide.css", "parts/parts.css", "classroom/classroom.css"].map(styleSheet));

/** A browser remembers that a module failed to load, so another try needs another address. @param {string} widget */
function sceneModule(widget) {
  const { href } = new URL(`../scenes/${widget}.js`, import.meta.url);
  return once(`scene ${widget}`, () =>
    import(href)
      .catch(() => import(`${href}?${Date.now()}`))
      .catch(() => {
        throw new Problem("This scene could not be loaded. Check the connection.");
      }),
  );
}

class Page extends Frame {
  /** @type {SceneContext | undefined} */
  context;
  showing = new AbortController();
  stage = el("div", { class: "stage", "aria-busy": "true" });
  title = el("h1");
  idea = el("p", { class: "idea" });
  maths = el("div", { class: "maths" });
  question = el("p", { class: "question", "aria-live": "polite" });
  task = el("p", { class: "try" });
  unfolder = el("div", { class: "unfold" });
  shower = button("Show me", () => this.showMe(), { title: "Key: S" });
  asker = button("Ask", () => this.ask(), { hidden: true, title: "Ask the class. Key: A" });
  toClass = Object.assign(this.link("class", "Class"), { className: "button", hidden: true });
  revealer = button("Answer", () => this.reveal(true));
  tabs = this.slide.scenes.map((scene) => button(scene.tab, () => this.showScene(nameOf(scene))));

  get scene() {
    const kept = settingsOf(this.slide.page).scene;
    return this.slide.scenes.find((scene) => nameOf(scene) === kept) ?? this.slide.scenes[this.slide.opens_on];
  }

  get stop() {
    const scene = nameOf(this.scene);
    const line = Number(settingsOf(this.slide.page)[`${scene}.line`]);
    return { page: this.slide.page, scene, line: line in (this.scene.given.lines ?? []) ? line : 0 };
  }

  parts() {
    const bar = this.bar(
      this.toClass,
      button("Save", () => this.context && openSave(this.root, this.stage, this.context)),
      button("Share", () => this.context?.attempt(() => this.context && openShare(this.root, this.context))),
    );
    const tabs = this.tabs.length > 1 && el("nav", { class: "tabs", "aria-label": "Scenes" }, ...this.tabs);
    const details = () =>
      openDetails(this.root, this.slide.title, this.slide.detail, Boolean(this.context?.catalog.server));
    const actions = el(
      "div",
      { class: "actions" },
      el(
        "div",
        {},
        this.asker,
        this.shower,
        this.revealer,
        !this.host.isEmbedded && button("Next", () => this.step(1), { class: "primary" }),
      ),
      el(
        "div",
        { class: "aside" },
        this.slide.detail.length > 0 && button("Details", details),
        !this.scene.given.html && button("Reset", () => this.reset(), { title: "Key: R" }),
      ),
    );
    const heading = el("div", { class: "heading" }, this.title, tabs, this.place, this.idea, this.maths);
    const footer = el("div", { class: "footer" }, el("div", {}, this.question, this.task), this.unfolder, actions);
    return [bar, el("main", {}, heading, this.stage, footer), el("p", { class: "loading" }, "Loading…")];
  }

  /** @param {boolean} answered */
  reveal(answered) {
    const { predict, answer } = this.scene;
    this.question.replaceChildren(
      el("span", {}, el("strong", {}, answered ? "Answer " : "Predict "), ...rich(answered ? answer : predict)),
    );
    this.question.hidden = !predict;
    this.task.hidden = answered || !this.scene.try_this;
    this.revealer.disabled = answered;
    this.revealer.hidden = !answer;
  }

  /** @param {string} scene */
  showScene(scene) {
    this.showing.abort();
    changeSettings(this.slide.page, { scene });
    this.reveal(false);
    this.build();
  }

  /** @param {import("./presenting.js").Stop} stop */
  arrive({ scene = "", line }) {
    changeSettings(this.slide.page, { [`${scene}.line`]: line });
    const shown = scene === this.context?.scene && this.context.cells.get("line");
    if (shown) shown.set(line);
    else this.showScene(scene);
  }

  /** Puts the scene back as it opens. The drawing is the visitor's, and stays. */
  reset() {
    this.context?.stop();
    this.context?.forget(this.context.cells.keys());
    if (this.scene.start) changeSettings(this.slide.page, { [`${nameOf(this.scene)}.started`]: "reset" });
    this.showScene(nameOf(this.scene));
  }

  ask() {
    const { context, scene } = this;
    if (!this.asker.hidden) context?.attempt(() => askClass(this.root, context, scene));
  }

  async showMe() {
    this.showing.abort();
    this.showing = new AbortController();
    const { signal } = this.showing;
    this.context?.stopPlayers();
    await perform(this.scene.show_me, this.stage, signal, () => this.context);
    if (!signal.aborted) this.reveal(true);
  }

  /** Builds the current scene. The old one stays in view until the new one is there. @param {string} [told] */
  async build(told = "") {
    const [scene, { page }] = [this.scene, this.slide];
    this.stage.setAttribute("aria-busy", "true");
    this.root.classList.add("building");
    this.context?.stop();
    const catalog = await loadCatalog();
    told ||= await startScene(this.slide, nameOf(scene), scene.start, catalog);
    if (this.signal.aborted || scene !== this.scene) return;
    this.context?.stop();
    this.locate();
    this.notices.clear();
    this.notices.set(told, "link");
    const latex = scene.given.lines ? "" : scene.formula || this.slide.formula;
    const maths = formula(page, latex);
    const context = new SceneContext(page, nameOf(scene), scene.given, catalog, {
      outline: this.outline,
      restart: () => this.build(),
      notify: (text, cause, retry) => this.notices.set(text, cause, retry),
      link: (to, text, settings) => this.link(to, text, settings),
      onBusy: (busy) => this.stage.setAttribute("aria-busy", String(busy)),
      value: maths.value,
    });
    this.context = context;
    for (const [i, tab] of this.tabs.entries()) tab.setAttribute("aria-current", `${this.slide.scenes[i] === scene}`);
    this.title.textContent = scene.title || this.slide.title;
    this.idea.replaceChildren(el("span", {}, ...rich(scene.idea)));
    this.task.replaceChildren(el("span", {}, el("strong", {}, "Try this "), ...rich(scene.try_this)));
    this.asker.hidden = !(catalog.server?.inRoom && catalog.server.isHost && scene.choices.length);
    this.root.classList.toggle("in-room", catalog.server?.inRoom === true);
    this.toClass.hidden = !catalog.server?.inRoom || page === "class";
    this.shower.hidden = !scene.show_me.length;
    this.maths.replaceChildren(maths.node);
    await context.attempt(() => this.stageScene(context, scene.widget), "scene");
    if (latex) await afterPaint().then(() => context.attempt(maths.draw, "formula", context.restart));
  }

  /** @param {SceneContext} context @param {string} widget */
  async stageScene(context, widget) {
    const focused = this.root.querySelector(":focus");
    /** @type {(Node | false | null | undefined)[]} */
    const nodes = await sceneModule(widget)
      .then((module) => module.default(context))
      .catch((error) => {
        if (!(error instanceof Problem)) throw error;
        const again = buttons(button("Try again", context.restart));
        return [el("div", { class: "empty" }, el("p", {}, error.message), down(22, ...context.pickers, again))];
      });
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
    const takeHold = (event) => {
      this.showing.abort();
      this.context?.stopPlayers(event.composedPath());
    };
    for (const kind of ["pointerdown", "input", "keydown"]) this.stage.addEventListener(kind, takeHold, true);
    let size = "";
    const refit = () => {
      const before = size;
      size = `${PHONE.matches} ${this.isPresenting && innerWidth}`;
      if (before && before !== size) this.build();
    };
    refit();
    addEventListener("resize", refit, { signal });
    signal.addEventListener("abort", () => [this.context?.stop(), this.showing.abort()]);
    const catalog = await loadCatalog();
    restoreDigit();
    const told = await followLink(this.slide, catalog);
    this.reveal(false);
    await this.build(told);
    if (catalog.server?.inRoom && !catalog.server.isHost) followQuestions(this.root, signal);
    // The answer makes the server import torch, which an upload or a later page would otherwise wait for.
    else if (catalog.server) setTimeout(() => stored("api/device").catch(() => {}), 1000);
  }
}

/** Shows a page until `signal` aborts. @param {ShadowRoot | Document} styled @param {ParentNode} parent @param {PageData} data @param {import("./frame.js").Host} host @param {AbortSignal} signal */
export async function showSlide(styled, parent, data, host, signal) {
  const { scenes, opens_on } = data.slide;
  if (scenes.length) Promise.allSettled([loadCatalog(), sceneModule(scenes[opens_on].widget)]);
  styled.adoptedStyleSheets = await styleSheets();
  if (signal.aborted) return;
  const page = new (scenes.length ? Page : Frame)(data, host, signal);
  await page.open(parent)?.catch((error) => {
    if (!(error instanceof Problem)) throw error;
    page.notices.set(error.message, "page", () => location.reload());
  });
}
