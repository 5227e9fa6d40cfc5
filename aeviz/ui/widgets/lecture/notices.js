// Notices, each of which stays for as long as its cause.
import { button } from "../parts/controls.js";
import { el } from "../parts/dom.js";

export class Notices {
  node = el("div", { class: "notices", role: "alert" });
  /** @type {Map<unknown, {text: string, retry?: () => void}>} */
  #shown = new Map();

  /** @type {import("../data/tasks.js").Notify} */
  set = (text, cause = "action", retry = undefined) => {
    if (text) this.#shown.set(cause, { text, retry });
    else if (!this.#shown.delete(cause)) return;
    const all = [...this.#shown];
    const nodes = [...new Set(all.map(([, notice]) => notice.text))].map((words) => {
      const alike = all.filter(([, notice]) => notice.text === words);
      const retries = alike.flatMap(([, notice]) => notice.retry ?? []);
      const retry = retries.length > 0 && button("Try again", () => retries.map((again) => again()));
      const dismiss = button("Dismiss", () => alike.map(([each]) => this.set("", each)));
      return el("div", { class: "notice" }, el("span", {}, words), retry, dismiss);
    });
    this.node.replaceChildren(...nodes);
  };

  /** @param {unknown} kept the one cause whose notice stays */
  clear(kept) {
    for (const cause of [...this.#shown.keys()]) if (cause !== kept) this.set("", cause);
  }
}
