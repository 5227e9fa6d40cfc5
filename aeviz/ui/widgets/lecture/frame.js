// What every page has: the bar, the theme, presenter mode and the way on to other pages.
import { followQuestions } from "../classroom/questions.js";
import { waiting } from "../data/server.js";
import { recall, remember } from "../data/storage.js";
import { Tasks } from "../data/tasks.js";
import { forgetCatalog, HOST_LINK_ADVICE, loadCatalog } from "../models/catalog.js";
import { button } from "../parts/controls.js";
import { holdDialogs } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { applyTheme, fitText } from "../parts/theme.js";
import { keepPlace } from "../reading/progress.js";
import { followRuns } from "../training/runs.js";
import { bar } from "./bar.js";
import { Notices } from "./notices.js";
import { followKeys, stopsOf } from "./presenting.js";
import { changeSettings, keepSettings } from "./settings.js";

/** @typedef {{href: (page: string) => string, go: (page: string) => void, dark: boolean, retheme?: (dark: boolean) => void, isEmbedded?: boolean, hasMain?: boolean, onScene?: (context: import("./context.js").SceneContext) => void}} Host */

const WAITING = "You are in the queue: the server is busy. The answer will come by itself.";

/** Where the clicker has got to while that page is still on its way. @type {import("./presenting.js").Stop | undefined} */
let destination;

/** By itself it is the frame around a plain Streamlit script. */
export class Frame {
  notices = new Notices();
  tasks = new Tasks(this.notices.set, () => this.showBusy());
  /** @type {ReturnType<typeof followQuestions> | undefined} */
  askClass;
  place = el("span", { class: "place" });

  /** @param {import("./slide.js").PageData} data @param {Host} host @param {AbortSignal} signal */
  constructor({ slide, outline }, host, signal) {
    this.slide = slide;
    this.outline = outline;
    this.host = host;
    this.signal = signal;
    this.root = el("div", { class: slide.scenes.length ? "aeviz" : "aeviz frame" });
    this.root.classList.toggle("presenting", this.isPresenting);
    this.root.classList.toggle("embedded", host.isEmbedded === true);
    applyTheme(this.root, this.dark ? "dark" : "light");
  }

  /** @returns {boolean} */
  get dark() {
    return recall("dark") ?? this.host.dark;
  }

  get isPresenting() {
    return recall("presenting") === true;
  }

  /** @returns {import("./presenting.js").Stop} */
  get stop() {
    return { page: this.slide.page, line: 0 };
  }

  /** @param {string} page @param {string} text @param {object} [settings] that the page opens with */
  link(page, text, settings) {
    const node = el("a", { href: this.host.href(page), "aria-current": page === this.slide.page && "page" }, text);
    node.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (settings) keepSettings(page, settings);
      destination = undefined;
      if (page !== this.slide.page) this.leaveFor(page);
    });
    return node;
  }

  /** @param {string} page */
  leaveFor(page) {
    this.root.classList.add("leaving");
    this.host.go(page);
  }

  /** @param {HTMLElement[]} tools */
  bar(...tools) {
    const switchTheme = () => {
      remember("dark", !this.dark);
      applyTheme(this.root, this.dark ? "dark" : "light");
      this.build();
    };
    return bar(this.outline, this.slide.page, (page, text) => this.link(page, text), [
      ...tools,
      button("Present", () => this.present(true), { class: "wide-only", title: "Key: P" }),
      button("◐", switchTheme, { "aria-label": "Light or dark", title: "Light or dark" }),
    ]);
  }

  /** @param {boolean} on */
  present(on) {
    remember("presenting", on);
    this.root.classList.toggle("presenting", on);
    this.build();
  }

  /** Shows how far the lecture has come, and sizes the text for the screen. */
  locate() {
    const scenes = stopsOf(this.outline).filter(({ line }) => line === 0);
    const here = scenes.findIndex(({ page, scene }) => page === this.stop.page && scene === this.stop.scene);
    this.place.textContent = here < 0 ? "" : `${here + 1} / ${scenes.length}`;
    if (here >= 0) remember("stop", this.stop);
    if (here > 0 && this.stop.scene && !this.host.isEmbedded) keepPlace(this.stop);
    fitText(this.isPresenting);
  }

  /** To the next stop of the lecture, or the one before. @param {number} by */
  step(by) {
    const [stops, from] = [stopsOf(this.outline), destination ?? this.stop];
    const at = stops.findIndex(
      ({ page, scene, line }) => page === from.page && scene === from.scene && line === from.line,
    );
    const isAside = !this.outline.some(({ page }) => page === from.page); // from where any step leads back
    const to = isAside ? (recall("stop") ?? stops[0]) : stops[at + by];
    if (to) this.goTo(to);
  }

  /** @param {import("./presenting.js").Stop} to */
  goTo(to) {
    const from = destination ?? this.stop;
    if (this.host.isEmbedded && to.page !== from.page) return;
    if (!destination && to.page === from.page) return this.arrive(to);
    changeSettings(to.page, { scene: to.scene, [`${to.scene}.line`]: to.line });
    if (to.page === this.slide.page && !this.signal.aborted) this.build();
    destination = to;
    if (to.page !== from.page) this.leaveFor(to.page);
  }

  /** Goes to another stop of this page. @param {import("./presenting.js").Stop} _stop */
  arrive(_stop) {}

  /** In a room: to the class map, or from there back to where the lecture was. */
  toggleClassMap() {
    if (!this.askClass || this.host.isEmbedded) return;
    if (this.slide.page !== "class") this.goTo({ page: "class", scene: "class", line: 0 });
    else this.step(1);
  }

  reset() {}

  showMe() {}

  ask() {}

  showBusy() {}

  /** Draws the page for the theme and the screen in force. */
  async build() {
    this.locate();
    if (this.dark !== this.host.dark) this.host.retheme?.(this.dark);
  }

  /** @returns {HTMLElement[]} */
  parts() {
    return [this.bar(), this.place, el("p", { class: "loading" }, "Loading…")];
  }

  async start() {
    await this.build();
  }

  /** @param {ParentNode} parent */
  async open(parent) {
    this.root.append(...this.parts(), this.notices.node);
    parent.append(this.root);
    holdDialogs(this.root);
    this.signal.addEventListener("abort", () => [this.tasks.stop(), this.root.remove()]);
    followKeys(this);
    if (destination && destination.page !== this.slide.page) return this.leaveFor(destination.page);
    destination = undefined;
    if (!this.slide.scenes.length) this.signal.addEventListener("abort", forgetCatalog); // it may have changed the models
    const tell = (/** @type {string} */ text) => this.build().then(() => this.notices.set(text, "runs"));
    if (this.slide.source !== "train") followRuns(tell, this.signal);
    const sayWaiting = async () => {
      const isQueued = waiting.value > 0 && (await loadCatalog()).server?.isHost === false;
      this.notices.set(isQueued && waiting.value ? WAITING : "", "waiting");
    };
    waiting.listen(sayWaiting, this.signal);
    const { server } = await loadCatalog();
    if (this.signal.aborted) return;
    if (server?.inRoom) this.askClass = followQuestions(this.root, this.tasks, server);
    if (recall("isHost") && !server?.isHost) this.notices.set(`You are a visitor now. ${HOST_LINK_ADVICE}`, "host");
    remember("isHost", server?.isHost);
    await this.start();
  }
}
