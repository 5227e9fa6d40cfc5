// Choose data and settings, and watch a model learn.
import { askJson, Problem } from "../data/server.js";
import { NOISE_NAMES } from "../maths/noise.js";
import { button, buttons, numberField, select, slider } from "../parts/controls.js";
import { dataChooser } from "../parts/dataset.js";
import { across, down, onPhone } from "../parts/dom.js";
import { runView } from "../parts/run.js";

// As in aeviz/ui/server/training_routes.py.
const LATENTS = { min: 1, max: 1000, step: 1 };
const BETA = { min: 0.001, max: 1000 };
const STEPS = { min: 1, max: 20_000, step: 1 };
const SEED = { min: 0, max: 2 ** 32 - 1, step: 1 };
const LEVEL = { min: 0, max: 1 };

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  if (!lesson.catalog.server?.mayTrain) {
    throw new Problem("The host has not allowed training here. Run aeviz on your own machine to train a model.");
  }
  const options = await askJson("api/training");
  /** @type {{name: string, title: string, steps: number, recipe: import("../data/catalog.js").Recipe}[]} */
  const recipes = options.recipes;
  const name = lesson.choice(
    "recipe",
    recipes[0].name,
    recipes.map((each) => each.name),
  );
  const base = () => recipes.find((each) => each.name === name.value) ?? recipes[0];
  const data = dataChooser(lesson, options, 17);
  const [latents, beta] = [lesson.number("latents", 2, LATENTS), lesson.number("beta", 1, BETA)];
  const [steps, seed] = [lesson.number("steps", base().steps, STEPS), lesson.number("seed", 0, SEED)];
  const [noise, level] = [
    lesson.choice("noise", "", ["", ...Object.keys(NOISE_NAMES)]),
    lesson.number("level", 0.5, LEVEL),
  ];
  name.listen(() => {
    const { recipe } = base();
    latents.set(recipe.latents);
    beta.set(recipe.beta);
    steps.set(base().steps);
    noise.set(Object.keys(recipe.noise)[0] ?? "");
  });

  const [betaField, levelSlider] = [numberField("β", beta, BETA), slider("Highest noise level", level, LEVEL)];
  lesson.watch([name, noise], () => {
    betaField.hidden = !["gaussian", "sparse"].includes(base().recipe.bottleneck);
    levelSlider.hidden = !noise.value;
  });
  const view = runView(lesson);
  const start = async () => {
    if (![...form.querySelectorAll("input")].every((input) => input.closest("[hidden]") || input.reportValidity()))
      return;
    const numbers = Object.entries({ latents, beta, level, steps, seed }).map(([key, cell]) => [key, cell.value]);
    await askJson(
      "api/runs",
      JSON.stringify({
        recipe: name.value,
        data: data.cell.value,
        noise: noise.value || null,
        ...Object.fromEntries(numbers),
      }),
    );
    await view.look();
  };
  /** @type {HTMLElement} */
  const form = down(
    17,
    select(
      "Recipe",
      name,
      recipes.map((each) => [each.name, each.title]),
    ),
    across(numberField("Latents", latents, LATENTS), betaField),
    across(numberField("Steps", steps, STEPS), numberField("Seed", seed, SEED)),
    select("Noise", noise, [["", "None"], ...Object.entries(NOISE_NAMES)]),
    levelSlider,
    buttons(
      button("Train", () => lesson.attempt(start), { class: "primary" }),
      view.cancel,
    ),
  );
  await view.look();
  return [onPhone(2, data.node), form, onPhone(1, view.node)];
}
