// Choose data and settings, and watch a model learn.
import { limits } from "../data/limits.js";
import { askJson, Problem } from "../data/server.js";
import { NOISE_NAMES } from "../maths/noise.js";
import { button, buttons, numberField, select, slider, textField } from "../parts/controls.js";
import { across, down, el, onPhone } from "../parts/dom.js";
import { runView } from "../training/monitor.js";
import { dataChooser } from "../uploads/dataset.js";

const LEVEL = { min: 0, max: 1 };

/** @param {import("../lecture/context.js").SceneContext} context */
export default async function (context) {
  if (!context.catalog.server?.mayTrain) {
    throw new Problem("The host has not allowed training here. Run aeviz on your own machine to train a model.");
  }
  const offer = await askJson("api/training");
  /** @type {{name: string, title: string, steps: number, recipe: import("../models/catalog.js").Recipe}[]} */
  const recipes = offer.recipes;
  const kind = context.choice(
    "recipe",
    recipes[0].name,
    recipes.map((each) => each.name),
  );
  const base = () => recipes.find((each) => each.name === kind.value) ?? recipes[0];
  const data = dataChooser(context, offer, 24.5);
  const name = context.cell("name", "", (value) => typeof value === "string");
  const LATENTS = { min: 1, max: limits.MAX_RUN_LATENTS, step: 1 };
  const BETA = { min: 0.001, max: limits.MAX_RUN_BETA };
  const STEPS = { min: 1, max: limits.MAX_RUN_STEPS, step: 1 };
  const SEED = { min: 0, max: limits.MAX_SEED, step: 1 };
  const [latents, beta] = [context.number("latents", 2, LATENTS), context.number("beta", 1, BETA)];
  const [steps, seed] = [context.number("steps", base().steps, STEPS), context.number("seed", 0, SEED)];
  const [otherBeta, level] = [context.number("otherBeta", 8, BETA), context.number("level", 0.5, LEVEL)];
  const noise = context.choice("noise", "", ["", ...Object.keys(NOISE_NAMES)]);
  kind.listen(() => {
    const { recipe } = base();
    latents.set(recipe.latents);
    beta.set(recipe.beta);
    otherBeta.set(recipe.beta === 1 ? 8 : 1);
    steps.set(base().steps);
    noise.set(Object.keys(recipe.noise)[0] ?? "");
  });

  const view = runView(context);
  let isStarting = false;
  /** @param {number | null} against a second β */
  const start = async (against) => {
    const shown = [...form.querySelectorAll("input")].filter((input) => !input.closest("[hidden]"));
    if (isStarting || !shown.every((input) => input.reportValidity())) return;
    isStarting = true;
    try {
      const source = await data.order();
      if (!source) throw new Problem("The upload failed, so nothing was started.");
      const typed = Object.entries({ recipe: kind, name, latents, beta, level, steps, seed });
      const settings = Object.fromEntries(typed.map(([key, cell]) => [key, cell.value]));
      const order = { ...source, ...settings, noise: noise.value || null, other_beta: against };
      await askJson("api/runs", JSON.stringify(order));
      name.set("");
      await view.follow();
      status?.scrollIntoView({ block: "nearest" });
    } finally {
      isStarting = false;
    }
  };
  const status = view.node.firstElementChild;
  const [betaField, levelSlider] = [numberField("β", beta, BETA), slider("Up to", level, LEVEL)];
  const both = button("Train and compare", () => context.attempt(() => start(otherBeta.value), "start"));
  const pair = el("div", { class: "second" }, numberField("Other β", otherBeta, BETA), both);
  context.watch([kind, noise], () => {
    betaField.hidden = !["gaussian", "sparse"].includes(base().recipe.bottleneck);
    pair.hidden = base().recipe.bottleneck !== "gaussian";
    levelSlider.hidden = !noise.value;
  });
  /** @type {HTMLElement} */
  const form = down(
    16.5,
    select(
      "Recipe",
      kind,
      recipes.map((each) => [each.name, each.title]),
    ),
    across(numberField("Latents", latents, LATENTS), betaField),
    across(numberField("Steps", steps, STEPS), numberField("Seed", seed, SEED)),
    across(select("Noise", noise, [["", "None"], ...Object.entries(NOISE_NAMES)]), levelSlider),
    textField("Name", name, "optional"),
    buttons(button("Train", () => context.attempt(() => start(null), "start"), { class: "primary" })),
    pair,
    context.around.outline.some(({ page }) => page === "models") &&
      el("p", { class: "note" }, context.around.link("models", "Manage models and uploads")),
  );
  await view.follow();
  return [data.node, form, onPhone(1, view.node)];
}
