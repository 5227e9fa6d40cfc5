// Choose data and settings, and watch a model learn.
import { limits } from "../data/limits.js";
import { askJson, Problem } from "../data/server.js";
import { NOISE_NAMES } from "../maths/noise.js";
import { HOST_LINK_ADVICE } from "../models/catalog.js";
import { button, buttons, integers, note, numberField, select, slider, textField } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { across, div, down, el, onPhone } from "../parts/dom.js";
import { runView } from "../training/monitor.js";
import { startRun, stoppedRunLike } from "../training/runs.js";
import { dataChooser } from "../uploads/dataset.js";

/** @param {import("../training/runs.js").Run} run @param {() => void} onResume @param {() => void} onRestart */
function offerToResume({ name, status }, onResume, onRestart) {
  const choices = buttons(button("Go on", onResume, { class: "primary" }), button("Start afresh", onRestart));
  const words = el("p", {}, "It had these same settings, and can go on from its last snapshot.");
  const dialog = openDialog(`${name} was ${status}`, words, choices);
  choices.addEventListener("click", (event) => event.target !== choices && dialog.close());
}

/** @param {SceneContext} context */
export default async function (context) {
  if (!context.catalog.server?.mayTrain) {
    throw new Problem(`Only the host may train here. ${HOST_LINK_ADVICE} Otherwise, run aeviz on your own machine.`);
  }
  const offer = await askJson("api/training");
  /** @type {{name: string, title: string, kinds: string[], steps: number, recipe: import("../models/catalog.js").Recipe}[]} */
  const recipes = offer.recipes;
  const names = recipes.map((each) => each.name);
  const chosen = context.settings.choice("recipe", names[0], names);
  const base = () => recipes.find((each) => each.name === chosen.value) ?? recipes[0];
  const data = dataChooser(context, offer, 24.5);
  const name = context.settings.cell("name", "", (value) => typeof value === "string");
  const latents = context.settings.number("latents", 2, integers(1, limits.MAX_RUN_LATENTS));
  const beta = context.settings.number("beta", 1, { min: 0.001, max: limits.MAX_RUN_BETA });
  const otherBeta = context.settings.number("otherBeta", 8, beta.scale);
  const steps = context.settings.number("steps", base().steps, integers(1, limits.MAX_RUN_STEPS));
  const seed = context.settings.number("seed", 0, integers(0, limits.MAX_SEED));
  const level = context.settings.number("level", 0.5, { min: 0, max: 1 });
  const noise = context.settings.choice("noise", "", ["", ...Object.keys(NOISE_NAMES)]);
  chosen.listen(() => {
    const { recipe } = base();
    latents.set(recipe.latents);
    beta.set(recipe.beta);
    otherBeta.set(recipe.beta === 1 ? 8 : 1);
    steps.set(base().steps);
    const [[first, upTo] = ["", level.value]] = Object.entries(recipe.noise);
    noise.set(first);
    level.set(upTo);
  });
  const recipeList = el("div");
  data.kind.follow(() => {
    const suited = recipes.filter(({ kinds }) => kinds.includes(data.kind.value));
    const listed = suited.length ? suited : recipes;
    if (!listed.includes(base())) chosen.set(listed[0].name);
    const [titles, offered] = [listed.map(({ title }) => title), listed.map((each) => each.name)];
    recipeList.replaceChildren(select("Recipe", chosen, titles, offered));
  });

  const view = runView(context);
  /** @param {() => Promise<unknown>} request */
  const launch = (request) =>
    context.attempt(async () => {
      await request();
      name.set("");
      await view.follow();
      view.node.firstElementChild?.scrollIntoView({ block: "nearest" });
    });
  let isStarting = false;
  /** @param {number | null} against a second β */
  const start = async (against) => {
    const shown = [...form.querySelectorAll("input")].filter((input) => !input.closest("[hidden]"));
    if (isStarting || !shown.every((input) => input.reportValidity())) return;
    isStarting = true;
    try {
      const source = await data.order();
      if (!source) throw new Problem("The upload failed, so nothing was started.");
      const typed = Object.entries({ recipe: chosen, latents, beta, level, steps, seed });
      const settings = Object.fromEntries(typed.map(([key, cell]) => [key, cell.value]));
      const order = { ...source, ...settings, name: name.value, noise: noise.value || null, other_beta: against };
      const stopped = await stoppedRunLike(order);
      const restart = () => launch(() => startRun(order));
      if (!stopped) return await restart();
      offerToResume(stopped, () => launch(() => askJson(`api/runs/${stopped.id}/resume`, "")), restart);
    } finally {
      isStarting = false;
    }
  };
  const [betaField, levelSlider] = [numberField("β", beta), slider("Up to", level)];
  const both = button("Train and compare", () => context.attempt(() => start(otherBeta.value), "start"));
  const pair = div("second", numberField("Other β", otherBeta), both);
  const tooLong = note(`Compare takes up to ${limits.MAX_MAPPED_LATENTS} latents.`, { role: "status" });
  context.watch([chosen, noise, latents], () => {
    betaField.hidden = !["gaussian", "sparse"].includes(base().recipe.bottleneck);
    pair.hidden = base().recipe.bottleneck !== "gaussian";
    both.disabled = latents.value > limits.MAX_MAPPED_LATENTS;
    tooLong.hidden = pair.hidden || !both.disabled;
    levelSlider.hidden = !noise.value;
  });
  /** @type {HTMLElement} */
  const form = down(
    16.5,
    recipeList,
    across(numberField("Latents", latents), betaField),
    across(numberField("Steps", steps), numberField("Seed", seed)),
    across(select("Noise", noise, ["None", ...Object.values(NOISE_NAMES)]), levelSlider),
    textField("Name", name, "optional"),
    buttons(button("Train", () => context.attempt(() => start(null), "start"), { class: "primary" })),
    pair,
    tooLong,
    context.outline.some(({ page }) => page === "models") &&
      el("p", { class: "note" }, context.link("models", "Manage models and uploads")),
  );
  await view.follow();
  return [data.node, form, onPhone(1, view.node)];
}
