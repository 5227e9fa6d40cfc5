// One scene in a user's Streamlit script: `scene` in aeviz/ui/hosts/streamlit/kit.py. It runs in a frame of its own.
import { packPixels } from "../data/bytes.js";
import { BASE } from "../data/server.js";
import { el } from "../parts/dom.js";

/** @typedef {{parentElement: ShadowRoot, data: Uint8Array, setStateValue: (name: string, value: string) => void}} Component */
/** @typedef {{context: import("../lecture/context.js").SceneContext, digit: import("../data/cells.js").Cell<any>, pixels: () => Promise<Float32Array>}} Shown */

const REST_MS = 150; // each report reruns the script, so a drag is reported when it rests
const [SLIDE_WIDTH, SLIDE_HEIGHT, PHONE_WIDTH] = [1280, 720, 600];

/** The whole slide, shrunk to the width of its column. A phone gets the phone's layout. @param {HTMLElement} frame @param {HTMLElement} box */
function fit(frame, box) {
  const width = box.clientWidth < PHONE_WIDTH ? box.clientWidth : SLIDE_WIDTH;
  const scale = box.clientWidth / width;
  Object.assign(frame.style, { width: `${width}px`, height: `${SLIDE_HEIGHT}px`, transform: `scale(${scale})` });
  box.style.height = `${scale * SLIDE_HEIGHT}px`;
}

class FramedScene {
  /** @type {Shown | undefined} */
  shown;
  /** What Python last set. It is set again only when it changes, so a rerun undoes no drag. @type {Map<string, string>} */
  applied = new Map();
  timer = 0;
  reported = "";

  /** @param {Component} component */
  constructor(component) {
    this.component = component;
    const { name, key } = this.data;
    const src = new URL(`_scene.html?${new URLSearchParams({ embed: "", name, key })}`, BASE).href;
    const frame = el("iframe", { src, title: name, style: "border: 0; transform-origin: 0 0" });
    const box = el("div", { style: "overflow: hidden" }, frame);
    new ResizeObserver(() => fit(frame, box)).observe(box);
    frame.addEventListener("scene", (event) => this.follow(/** @type {CustomEvent<Shown>} */ (event).detail));
    component.parentElement.append(box);
  }

  get data() {
    return JSON.parse(new TextDecoder().decode(this.component.data));
  }

  /** The scene is built anew whenever its model changes. @param {Shown} shown */
  follow(shown) {
    this.shown = shown;
    const { settings, signal } = shown.context;
    for (const cell of [...settings.cells.values(), shown.digit]) cell.listen(() => this.reportSoon(), signal);
    this.apply();
  }

  apply() {
    for (const [name, value] of Object.entries(this.data.settings)) {
      const cell = this.shown?.context.settings.cells.get(name);
      if (this.shown?.context.signal.aborted || !cell?.allows(value)) continue;
      if (this.applied.get(name) !== JSON.stringify(value)) cell.set(value);
      this.applied.set(name, JSON.stringify(value));
    }
    this.reportSoon();
  }

  reportSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.report(), REST_MS);
  }

  async report() {
    if (!this.shown || this.shown.context.signal.aborted) return;
    const { state } = this.shown.context.settings;
    const given = Object.entries(this.data.settings);
    const refused = Object.fromEntries(given.filter(([name, to]) => this.applied.get(name) !== JSON.stringify(to)));
    const report = JSON.stringify({ state, refused, pixels: packPixels(await this.shown.pixels()) });
    if (report !== this.reported) this.component.setStateValue("report", report);
    this.reported = report;
  }
}

/** @type {WeakMap<ShadowRoot, FramedScene>} */
const scenes = new WeakMap();

/** Streamlit calls this at every rerun. @param {Component} component */
export function mount(component) {
  const scene = scenes.get(component.parentElement) ?? new FramedScene(component);
  scenes.set(component.parentElement, scene);
  scene.component = component;
  scene.apply();
}
