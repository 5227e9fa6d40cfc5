// A training run as it goes: its loss, its map, and where to open the result.
import { FITS, forgetCatalog, loadCatalog } from "../data/catalog.js";
import { askJson } from "../data/server.js";
import { extent } from "../maths/arrays.js";
import { chart } from "./chart.js";
import { button, note } from "./controls.js";
import { across, down, el, grouped } from "./dom.js";
import { plane } from "./plane.js";
import { classKey, showCodes } from "./scatter.js";
import { colours } from "./theme.js";

/**
 * @typedef {object} Run see aeviz/ui/server/training_routes.py
 * @property {string} id
 * @property {string} name
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} status
 * @property {number} latents
 * @property {number} steps
 * @property {number} ahead
 * @property {number} [step]
 * @property {number[][]} [losses]
 * @property {number[]} [codes]
 * @property {number[] | null} [labels]
 * @property {string[]} [labelNames]
 * @property {string} [model]
 * @property {string | null} error
 */

const MILLISECONDS_BETWEEN_LOOKS = 400;

/** @param {Run} run */
function statusOf({ name, status, ahead, step = 0, steps, model, error }) {
  const training =
    step === steps ? "measuring and saving…" : step ? `step ${grouped(step)} of ${grouped(steps)}` : "starting…";
  const queued = ahead ? `waiting for ${ahead} earlier ${ahead > 1 ? "runs" : "run"}` : "starting…";
  return {
    queued: `${name}: ${queued}`,
    running: `${name}: ${training}`,
    done: `Saved as ${model}. Open it on:`,
    failed: error,
    cancelled: `${name} was cancelled.`,
  }[status];
}

/** @param {import("../shell/lesson.js").Lesson} lesson @param {string} name */
async function linksTo(lesson, name) {
  forgetCatalog();
  const model = (await loadCatalog()).models.find((each) => each.name === name);
  if (!model) return [];
  /** @type {Record<string, object>} */
  const settings = {
    compare: { right: name },
    sparse: { model: name, scene: model.code.keeps ? "topk" : "sparsity" },
    generate: { model: name, scene: model.recipe.latents === 2 ? "holes" : "codes" },
  };
  const topics = lesson.around.outline.filter(({ page }) => FITS[page]?.(model));
  const links = topics.map(({ page, menu }) =>
    Object.assign(lesson.around.link(page, menu, settings[page] ?? { model: name }), { className: "button" }),
  );
  return [...links, ...model.warnings.map(note)];
}

/** Follows the visitor's latest run. @param {import("../shell/lesson.js").Lesson} lesson */
export function runView(lesson) {
  const [loss, map] = [chart("Loss per image", [18.5, 23.5], [19.5, 11]), plane("Test codes", [19.5, 23.5])];
  const [status, links, key] = [el("p", { class: "verdict" }), el("div", { class: "links" }), el("div")];
  const progress = el("progress", { "aria-label": "Training", hidden: true });
  /** @type {Run | undefined} */
  let run;
  const cancel = button("Cancel", () => lesson.attempt(() => askJson(`api/runs/${run?.id}/cancel`, "").then(look)), {
    disabled: true,
  });

  let timer = 0;
  const look = async () => {
    /** @type {Run[]} */
    const runs = await askJson("api/runs");
    run = runs.find((each) => ["queued", "running"].includes(each.status)) ?? runs.at(-1);
    const { losses = [], codes = [], labels, labelNames = [], steps = 1000, step = 0, latents } = run ?? {};
    const [low, high] = losses.length
      ? extent(losses.slice(Number(losses.length > 5)).map(([, value]) => value))
      : [0, 1];
    loss.draw({
      x: { label: "step", low: 0, high: steps },
      y: {
        label: "",
        low: low - 0.1 * (high - low || 1),
        high: high + 0.1 * (high - low || 1),
        ticks: losses.length ? undefined : [],
      },
      series: [{ name: "loss", kind: "line", colour: colours.accent, points: losses }],
    });
    if (codes.length)
      showCodes(map, Float32Array.from(codes), labels ?? undefined, labelNames, {
        axes: latents === 2 ? ["z₁", "z₂"] : ["PC 1", "PC 2"],
      });
    else
      map.backdrop([0, 1, 0, 1], null, (pen) =>
        pen.write("The map forms here", [pen.side / 2, pen.side / 2], colours.quiet, "center", 15),
      );
    key.replaceChildren(classKey(labelNames));
    const isOpen = run?.status === "queued" || run?.status === "running";
    status.textContent = run ? statusOf(run) : "Nothing has been trained yet.";
    Object.assign(progress, { hidden: !isOpen, max: steps, value: step });
    cancel.disabled = !isOpen;
    links.replaceChildren(...(run?.model ? await linksTo(lesson, run.model) : []));
    clearTimeout(timer);
    if (isOpen) timer = setTimeout(lookAgain, MILLISECONDS_BETWEEN_LOOKS);
  };
  const lookAgain = () => {
    if (lesson.signal.aborted) return;
    look().catch(() => {
      status.textContent = "The server cannot be reached. Trying again…";
      timer = setTimeout(lookAgain, 5 * MILLISECONDS_BETWEEN_LOOKS);
    });
  };
  return { node: down(39, status, progress, links, across(loss.node, map.node), key), cancel, look };
}
