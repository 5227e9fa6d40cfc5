// One page: the bar, the heading, the stage with its scene, and the prose.
import { loadCatalog } from "../data/catalog.js";
import { recall, remember } from "../data/cells.js";
import { digit, FIRST_DIGIT, replaceDigit } from "../data/digit.js";
import { ask, once, Problem, stored } from "../data/server.js";
import { button } from "../parts/controls.js";
import { el, rich } from "../parts/dom.js";
import { applyTheme, PHONE } from "../parts/theme.js";
import { openDetails, openSave, openShare } from "./dialogs.js";
import { keepSettings, Lesson, settingsOf } from "./lesson.js";
import { followLink } from "./links.js";
import { followKeys } from "./presenting.js";

/** @typedef {{widget: string, tab: string, idea: string, try_this: string}} Scene */
/** @typedef {{page: string, menu: string, title: string, formula: string, scenes: Scene[], detail: string[], opens_on: number}} Slide */
/** @typedef {{slide: Slide, outline: import("./lesson.js").Topic[]}} PageData see aeviz/ui/slides.py */
/** @typedef {{href: (page: string) => string, go: (page: string) => void, dark: boolean}} Host */

/** @param {string} name */
const styleSheet = (name) =>
  once(name, async () => new CSSStyleSheet().replace(await (await ask(`widgets/${name}`)).text()));

class Page {
  /** @type {Lesson | undefined} */
  lesson;

  /** @param {PageData} data @param {Host} host @param {AbortSignal} signal */
  constructor({ slide, outline }, host, signal) {
    this.slide = slide;
    this.outline = outline;
    this.host = host;
    this.signal = signal;
    this.stage = el("div", { class: "stage", "aria-busy": "true" });
    this.notice = el("div", { class: "notice", role: "alert" });
    this.prose = el("div", { class: "prose" });
    this.place = el("span", { class: "place" });
    this.device = el("span", { class: "device" });
    this.tabs = slide.scenes.map(({ tab }, i) => button(tab, () => this.showScene(i)));
    /** @type {HTMLElement} */
    this.root = el(
      "div",
      { class: "aeviz" },
      this.bar(),
      el("main", {}, this.heading(), this.stage, this.footer()),
      this.notice,
    );
    this.root.classList.toggle("presenting", recall("presenting") === true);
    applyTheme(this.root, this.dark ? "dark" : "light");
  }

  get dark() {
    return recall("dark") ?? this.host.dark;
  }

  get scene() {
    const kept = settingsOf(this.slide.page).scene;
    return typeof kept === "number" && kept in this.slide.scenes ? kept : this.slide.opens_on;
  }

  /** @param {string} page @param {string} text @param {object} [settings] that the page opens with */
  link(page, text, settings) {
    const node = el("a", { href: this.host.href(page), "aria-current": page === this.slide.page && "page" }, text);
    node.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (settings) keepSettings(page, settings);
      if (page !== this.slide.page) this.host.go(page);
    });
    return node;
  }

  bar() {
    const brand = this.link("home", "aeviz");
    brand.prepend(el("img", { src: new URL("../icon.svg", import.meta.url).href, alt: "" }));
    const switchTheme = () => {
      remember("dark", !this.dark);
      applyTheme(this.root, this.dark ? "dark" : "light");
      this.build();
    };
    const tools = [
      button("Save", () => openSave(this.root, this.stage)),
      button("Share", () => this.lesson?.attempt(() => this.lesson && openShare(this.root, this.lesson))),
      button("Present", () => this.present(true), { class: "wide-only", title: "Key: P" }),
      button("◐", switchTheme, { "aria-label": "Light or dark", title: "Light or dark" }),
    ];
    const topics = this.outline.slice(1).map(({ page, menu }) => this.link(page, menu));
    return el(
      "header",
      { class: "bar" },
      brand,
      el("nav", { "aria-label": "Topics" }, ...topics),
      el("div", { class: "tools" }, ...tools),
    );
  }

  heading() {
    const { title, formula } = this.slide;
    const tabs = this.tabs.length > 1 && el("nav", { class: "tabs", "aria-label": "Scenes" }, ...this.tabs);
    return el(
      "div",
      { class: "heading" },
      el("h1", {}, title),
      el("p", { class: "formula" }, ...rich(formula)),
      tabs,
      this.place,
    );
  }

  footer() {
    const details = button("Details", () => openDetails(this.root, this.slide.title, this.slide.detail), {
      "aria-haspopup": "dialog",
    });
    const reset = button("Reset", () => this.reset(), { title: "Key: R" });
    return el("div", { class: "footer" }, this.prose, el("div", { class: "aside" }, details, reset, this.device));
  }

  /** @param {string} text */
  notify(text) {
    this.notice.replaceChildren(...(text ? [el("span", {}, text), button("Dismiss", () => this.notify(""))] : []));
  }

  /** @param {boolean} on */
  present(on) {
    remember("presenting", on);
    this.root.classList.toggle("presenting", on);
  }

  /** @param {number} scene */
  showScene(scene) {
    keepSettings(this.slide.page, { ...settingsOf(this.slide.page), scene });
    this.notify("");
    this.build();
  }

  /** To the next scene of the lecture, or the one before. @param {number} by */
  step(by) {
    const topic = this.outline[this.outline.findIndex(({ page }) => page === this.slide.page) + by];
    if (this.scene + by in this.slide.scenes) this.showScene(this.scene + by);
    else if (topic) {
      keepSettings(topic.page, { ...settingsOf(topic.page), scene: by > 0 ? 0 : topic.scenes - 1 });
      this.host.go(topic.page);
    }
  }

  /** Puts the scene back as it opens. Undo brings a drawing back. */
  reset() {
    const others = Object.entries(settingsOf(this.slide.page)).filter(([key]) => !this.lesson?.cells.has(key));
    this.lesson?.stop();
    keepSettings(this.slide.page, Object.fromEntries(others));
    if (this.stage.querySelector(".pad") && digit.value !== FIRST_DIGIT) replaceDigit(FIRST_DIGIT);
    this.showScene(this.scene);
  }

  /** Builds the current scene. The old one stays in view until the new one is there. */
  async build() {
    const { widget, idea, try_this } = this.slide.scenes[this.scene];
    const catalog = await loadCatalog();
    if (this.signal.aborted) return;
    this.lesson?.stop();
    const lesson = new Lesson(this.slide.page, catalog, {
      outline: this.outline,
      restart: () => this.build(),
      notify: (text) => this.notify(text),
      link: (page, text, settings) => this.link(page, text, settings),
      onBusy: (busy) => this.stage.setAttribute("aria-busy", String(busy)),
    });
    this.lesson = lesson;
    for (const [i, tab] of this.tabs.entries()) tab.setAttribute("aria-current", String(i === this.scene));
    const before = this.outline.slice(
      0,
      this.outline.findIndex(({ page }) => page === this.slide.page),
    );
    const count = (/** @type {{scenes: number}[]} */ topics) => topics.reduce((total, { scenes }) => total + scenes, 0);
    this.place.textContent = `${count(before) + this.scene + 1} / ${count(this.outline)}`;
    this.prose.replaceChildren(
      el("p", {}, ...rich(idea)),
      el("p", { class: "try" }, el("b", {}, "Try this "), ...rich(try_this)),
    );
    await lesson.attempt(async () => {
      const focused = this.stage.querySelector(":focus")?.getAttribute("aria-label");
      /** @type {(Node | false | null | undefined)[]} */
      const nodes = await import(`../scenes/${widget}.js`)
        .then((module) => module.default(lesson))
        .catch((error) => {
          if (!(error instanceof Problem)) throw error;
          return [el("p", { class: "empty" }, error.message)];
        });
      if (lesson.signal.aborted) return;
      this.stage.replaceChildren(...nodes.flatMap((node) => node || []));
      this.stage.dataset.scene = widget;
      [...this.stage.querySelectorAll("select")].find((node) => node.ariaLabel === focused)?.focus();
    });
  }

  async start() {
    followKeys(this.root, this.signal, {
      isOn: () => recall("presenting") === true,
      turn: (on) => this.present(on),
      step: (by) => this.step(by),
      reset: () => this.reset(),
    });
    PHONE.addEventListener("change", () => this.build(), { signal: this.signal });
    this.signal.addEventListener("abort", () => this.lesson?.stop());
    const catalog = await loadCatalog();
    this.notify(await followLink(this.slide.page, catalog));
    await this.build();
    const menu = this.root.querySelector("nav");
    const current = /** @type {HTMLElement | null | undefined} */ (menu?.querySelector("[aria-current]"));
    if (menu && current) menu.scrollLeft = current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2;
    if (!catalog.server) return;
    await new Promise((resolve) => setTimeout(resolve, 1000)); // the answer costs the server an import of torch
    const { device } = await stored("api/device").catch(() => ({ device: "out of reach" }));
    this.device.textContent = `Server: ${device}`;
  }
}

/** Shows a page until `signal` aborts. @param {ShadowRoot | Document} styled @param {ParentNode} parent @param {PageData} data @param {Host} host @param {AbortSignal} signal */
export async function showSlide(styled, parent, data, host, signal) {
  loadCatalog();
  import(`../scenes/${data.slide.scenes[data.slide.opens_on].widget}.js`);
  styled.adoptedStyleSheets = await Promise.all(["shell/slide.css", "parts/parts.css"].map(styleSheet));
  if (signal.aborted) return;
  const page = new Page(data, host, signal);
  parent.append(page.root);
  signal.addEventListener("abort", () => page.root.remove());
  await page.start().catch((error) => {
    if (!(error instanceof Problem)) throw error;
    page.notify(error.message);
  });
}
