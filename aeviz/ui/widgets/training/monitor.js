// Training runs as they go: the queue, one run's loss and map, and where to open the result.
import { askJson } from "../data/server.js";
import { kindOf } from "../kinds/kind.js";
import { extent, mean, range, row, sum } from "../maths/arrays.js";
import { forgetCatalog, loadCatalog } from "../models/catalog.js";
import { chart } from "../parts/chart.js";
import { button, note } from "../parts/controls.js";
import { across, down, el, fixed, grouped, percent } from "../parts/dom.js";
import { picture } from "../parts/picture.js";
import { plane } from "../parts/plane.js";
import { classKey, showCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";
import { isOpen, isStopped, loadRuns } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */

const SHOWN_ON = ["reconstruct", "denoise", "sparse", "generate", "elbo", "manifold", "traverse", "compare", "explore"];
const POLL_MS = 400;
const ROWS = 2; // of the queue, unless more runs are unfinished

/** @param {Run} run */
function stateOf({ status, ahead, read = 1, step = 0, steps }) {
  const starting = read < 1 ? `reading the data, ${percent(read)}` : "starting…";
  const training = step === steps ? "measuring and saving…" : `step ${grouped(step)} of ${grouped(steps)}`;
  const queued = ahead ? `waiting, ${ahead} ahead` : starting;
  return { queued, running: step ? training : starting, done: "saved" }[/** @type {string} */ (status)] ?? status;
}

/** @param {Run} run */
function headingOf(run) {
  if (isOpen(run)) return `${run.name}: ${stateOf(run)}`;
  if (isStopped(run)) return `${run.name} was ${run.status}. Resume goes on from its last snapshot.`;
  return run.model ? `Saved as ${run.model}` : (run.error ?? `${run.name} was trained, and has since been removed.`);
}

/** Compare's settings for a run: against the other of its pair, once both are saved. @param {Run} run @param {Run[]} runs */
function comparisonOf(run, runs) {
  const [left, right] = run.pair.map((id) => runs.find((each) => each.id === id)?.model);
  return left && right ? { left, right } : { left: undefined, right: run.model };
}

/** @param {SceneContext} context @param {Run} run @param {Run[]} runs */
async function linksTo(context, run, runs) {
  const name = run.model;
  forgetCatalog(); // the model may be newer than the list
  const { models } = await loadCatalog();
  const model = models.find((each) => each.name === name);
  if (!model) return [note("Its files cannot be opened.")];
  /** @type {Record<string, object>} */
  const settings = {
    compare: comparisonOf(run, runs),
    elbo: { model: name, scene: "gap" },
    sparse: { model: name, scene: model.code.keeps ? "topk" : "sparsity" },
    generate: { model: name, scene: model.recipe.latents === 2 ? "holes" : "codes" },
  };
  const topics = context.outline.filter(
    ({ source, scenes }) => SHOWN_ON.includes(source) && scenes.some(({ name }) => model.fits.includes(name)),
  );
  const isAlone = !models.some((other) => other !== model && other.dataKey === model.dataKey);
  const advice =
    isAlone && topics.some(({ source }) => source === "compare")
      ? [note("Compare needs a second model of these data.")]
      : [];
  const links = topics
    .filter(({ source }) => !(isAlone && source === "compare"))
    .map(({ page, source, menu }) =>
      Object.assign(context.link(page, menu, settings[source] ?? { model: name }), { className: "button" }),
    );
  return [...links, ...advice, ...model.warnings.map((warning) => note(warning))];
}

/** @param {Pen} pen */
const writeWaiting = (pen) => pen.write("The map forms here", [pen.side / 2, pen.side / 2], colours.quiet);

/** Test examples, and what the model makes of them by now. */
function reconstructions() {
  const view = picture("Reconstructions", [33, 23.5], [7.4, 7]);
  const waiting = el("p", { class: "unstarted" }, "Reconstructions sharpen here");
  /** @param {Run} [run] */
  const show = (run) => {
    const sample = run?.sample;
    view.node.hidden = !sample;
    waiting.hidden = Boolean(sample);
    if (!sample) return;
    const kind = kindOf(sample);
    const [x, rebuilt] = [sample.examples, sample.rebuilt].map((text) => kind.unpack(text));
    const errors = range(x.length / kind.size).map((n) =>
      sum(kind.squaredErrors(row(x, n, kind.size), row(rebuilt, n, kind.size))),
    );
    kind.cover(x);
    view.tile(...kind.paired(x, rebuilt));
    view.rename("Reconstructions", `Test ${sample.kind.noun}s, rebuilt`);
    view.remark(`step ${grouped(run.step ?? 0)}, off by ${fixed(mean(errors), 1)}`);
  };
  return { nodes: [view.node, waiting], show };
}

/** A run's reconstructions, loss and map. */
function runCharts() {
  const [loss, map] = [chart("Loss", [13.5, 23.5], [10, 11]), plane("Test codes", [10, 23.5])];
  const [rebuilt, key] = [reconstructions(), el("div", { class: "run-key" })];
  let keyed = "";
  /** @param {Run | undefined} run */
  const show = (run) => {
    const { losses = [], codes = [], labels, labelNames = [], steps = 1000, latents } = run ?? {};
    rebuilt.show(run);
    const values = losses.slice(losses.length > 5 ? 1 : 0).map(([, value]) => value);
    const [low, high] = losses.length ? extent(values) : [0, 1];
    const margin = 0.1 * (high - low || 1);
    loss.draw({
      x: { label: "step", low: 0, high: steps },
      y: { label: "", low: low - margin, high: high + margin, ticks: losses.length ? undefined : [] },
      series: [{ name: "loss", kind: "line", colour: colours.loss, points: losses }],
    });
    const axes = latents === 2 ? ["z₁", "z₂"] : ["PC 1", "PC 2"];
    if (codes.length) showCodes(map, Float32Array.from(codes), labels ?? undefined, labelNames, { axes });
    else map.backdrop([0, 1, 0, 1], null, writeWaiting, "Empty until a run starts.");
    if (keyed !== JSON.stringify(labelNames)) key.replaceChildren(classKey(labelNames)); // else it would scroll back
    keyed = JSON.stringify(labelNames);
  };
  return { nodes: [...rebuilt.nodes, across(loss.node, map.node, key)], show };
}

/** One line of the queue. It is kept and updated, so that a press or the focus is never lost to a redraw. @param {() => void} onPick @param {(verb: string) => void} onAct */
function queueRow(onPick, onAct) {
  const [name, state] = [button("", onPick, { class: "plain" }), el("span", { class: "value" })];
  const [resume, cancel] = [button("Resume", () => onAct("resume")), button("Cancel", () => onAct("cancel"))];
  const node = el("li", {}, name, state, resume, cancel);
  /** @param {Run} run @param {boolean} isShown */
  const show = (run, isShown) => {
    if (name.textContent !== run.name) name.textContent = run.name;
    name.setAttribute("aria-current", String(isShown));
    state.textContent = stateOf(run);
    resume.hidden = !isStopped(run);
    cancel.hidden = run.status !== "interrupted" && !isOpen(run);
  };
  return { node, show };
}

/** Shows the run that is picked in the queue, or else the one under way. @param {SceneContext} context */
export function runView(context) {
  const [status, links, warning] = [el("p", { class: "verdict" }), el("div", { class: "links" }), note()];
  const progress = el("progress", { "aria-label": "Training", hidden: true });
  const [charts, queue] = [runCharts(), el("ol", { class: "queue", "aria-label": "Your runs" })];
  /** @type {Map<string, ReturnType<typeof queueRow>>} */
  const rows = new Map();
  let [picked, linked, timer] = ["", "", 0];

  /** @param {string} id */
  const rowOf = (id) => {
    const pick = () => {
      picked = id;
      context.attempt(refresh);
    };
    /** @param {string} verb */
    const act = (verb) => context.attempt(() => askJson(`api/runs/${id}/${verb}`, "").then(refresh));
    const line = rows.get(id) ?? queueRow(pick, act);
    rows.set(id, line);
    return line;
  };

  const refresh = async () => {
    const { runs, ended } = await loadRuns();
    if (context.signal.aborted) return;
    const unfinished = runs.filter((each) => isOpen(each) || each.status === "interrupted");
    const run = runs.find(({ id }) => id === picked) ?? runs.find(isOpen) ?? unfinished[0] ?? runs.at(-1);
    const listed = runs.filter((each, i) => unfinished.includes(each) || i >= runs.length - ROWS);
    for (const each of listed) rowOf(each.id).show(each, each === run);
    const nodes = listed.map(({ id }) => rowOf(id).node);
    if (nodes.some((node, i) => node !== queue.children[i])) queue.replaceChildren(...nodes);
    charts.show(run);
    status.textContent = run ? headingOf(run) : "Nothing has been trained yet.";
    warning.textContent = (run && isOpen(run) && run.warning) || "";
    Object.assign(progress, { hidden: !run || !isOpen(run), max: run?.steps ?? 1, value: run?.step ?? 0 });
    const linking = run?.model ? JSON.stringify([run.id, comparisonOf(run, runs)]) : "";
    if (linking !== linked) links.replaceChildren(...(run?.model ? await linksTo(context, run, runs) : []));
    linked = linking;
    clearTimeout(timer);
    if (runs.some(isOpen)) timer = setTimeout(poll, POLL_MS);
    const pair = ended.map((each) => comparisonOf(each, runs)).find(({ left }) => left);
    const saved = pair && (await loadCatalog()).models.find(({ name }) => name === pair.right);
    const compare = context.outline.find(({ source }) => source === "compare");
    if (compare && saved?.fits.includes("latents")) context.link(compare.page, "", pair).click();
  };
  const poll = () => {
    if (context.signal.aborted) return;
    refresh().catch(() => {
      status.textContent = "The server cannot be reached. Trying again…";
      timer = setTimeout(poll, 5 * POLL_MS);
    });
  };
  return {
    node: down(33, status, progress, links, warning, ...charts.nodes, queue),
    /** Shows the runs afresh, following the one under way. */
    follow() {
      picked = "";
      return refresh();
    },
  };
}
