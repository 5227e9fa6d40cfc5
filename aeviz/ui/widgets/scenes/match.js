// Match the cat: reach a target with one model's sliders, then with the other's, and count the moves.
import { Cell } from "../data/cells.js";
import { Problem, pause } from "../data/server.js";
import { clamp, descending, EMPTY, linspace, range, row } from "../maths/arrays.js";
import { drawFactors } from "../maths/stage.js";
import { withValue } from "../maths/traversal.js";
import { byNumber } from "../models/axes.js";
import { loadStage } from "../models/catalog.js";
import { centralImages, modelPair } from "../models/pair.js";
import { describe } from "../parts/alternatives.js";
import { button, buttons, choice, integers, sentence, stat } from "../parts/controls.js";
import { across, counted, div, down, el, onPhone, percent, symbolOf } from "../parts/dom.js";
import { latentSlider } from "../parts/latent.js";
import { picture } from "../parts/picture.js";
import { REDUCED_MOTION } from "../parts/theme.js";

const [REACH, MAX_SLIDERS] = [2.5, 5];
const CLOSE = 0.1; // of a factor's range
const [NEAREST, FARTHEST] = [0.2, 0.4]; // a target's factors from their middles, so that each needs a move
const [TRIED, MAX_MOVES, MILLISECONDS_EACH] = [41, 20, 450];

/** The move that a person would try: for the factor that is furthest off, the slider that changes it most. @param {Side} side @param {number[]} values @param {number[]} slots @param {(x: Float32Array) => number[]} misses */
async function obviousMove(side, values, slots, misses) {
  const worst = descending(misses(await side.decode([values])).map(Math.abs))[0];
  /** @param {number} slot @param {number[]} positions */
  const missesAlong = async (slot, positions) => {
    const drawn = await side.decodeInBackground(positions.map((position) => withValue(values, slot, position)));
    return positions.map((_, i) => misses(row(drawn, i, drawn.length / positions.length))[worst]);
  };
  const effects = await Promise.all(slots.map((slot) => missesAlong(slot, [-1, 1])));
  const slot = slots[descending(effects.map(([a, b]) => Math.abs(b - a)))[0]];
  const positions = linspace(-REACH, REACH, TRIED);
  const closeness = (await missesAlong(slot, positions)).map((miss) => -Math.abs(miss));
  return withValue(values, slot, positions[descending(closeness)[0]]);
}

/** @param {import("../maths/stage.js").Stage} stage @param {Float32Array} fractions of each factor's range */
const inWords = ({ factors }, fractions) =>
  factors.map(({ name }, k) => `${name} ${percent(clamp(fractions[k], 0, 1))}`).join(", ");

/** @param {SceneContext} context */
export default async function (context) {
  const { sides } = await modelPair(context);
  const [{ summary, previewCodes, read }, stage] = [sides[1], await loadStage(sides[1].summary)];
  if (!read) throw new Problem("The factors of this model's pictures cannot be read.");
  const [names, middle] = [summary.data.factor_names, centralImages(sides[1])[0]];
  /** @param {number} i */
  const factorsOf = (i) => previewCodes.factors.map((column) => column[i]);
  const targets = range(previewCodes.factors[0].length).filter((i) =>
    stage.factors.every(({ low, high }, k) => {
      const away = Math.abs((previewCodes.factors[k][i] - low) / (high - low) - 0.5);
      return away > NEAREST && away < FARTHEST;
    }),
  );
  const round = context.seed("New target");
  const playing = context.settings.choice("side", 1, [1, 0]);
  const games = sides.map((side, i) => ({
    side,
    slots: byNumber(side.axes, range(Math.min(MAX_SLIDERS, side.axes.length))),
    values: context.settings.numbers(`values${i}`, side.stored(middle), -2 * REACH, 2 * REACH),
    moves: context.settings.number(`moves${i}`, 0, integers(0, 1e6)),
    won: context.settings.flag(`won${i}`),
    score: stat(side.heading, side.colour),
  }));
  const game = () => games[playing.value];
  const startOver = (/** @type {typeof games} */ which) => {
    for (const { side, values, moves, won } of which) [values.set(side.stored(middle)), moves.set(0), won.set(false)];
  };
  round.cell.listen(() => [startOver(games), playing.set(1)]);

  const [target, yours] = [picture("The target", [22, 11.3]), picture("Yours", [22, 11.3])];
  const goal = new Cell(EMPTY);
  await context.watch([round.cell], () => {
    const x = drawFactors(stage, factorsOf(targets[round.cell.value % targets.length]));
    target.show(x, summary.shape);
    goal.set(read(x));
    describe(target.canvas, inWords(stage, goal.value));
  });
  /** @param {Float32Array} x */
  const misses = (x) => Array.from(read(x), (fraction, k) => fraction - goal.value[k]);

  // A move is one drag, or a run of key presses on one slider.
  let inHand = -1;
  const sliders = range(MAX_SLIDERS).map((place) => {
    const made = latentSlider(REACH, (position) => {
      const { slots, values, moves, won } = game();
      if (inHand !== place && !won.value) moves.set(moves.value + 1);
      inHand = place;
      values.set(withValue(values.value, slots[place], position));
    });
    made.node.addEventListener("pointerdown", () => (inHand = -1));
    return made;
  });
  for (const cell of [playing, round.cell]) cell.listen(() => (inHand = -1));

  const [checks, told] = [el("p", { class: "checks" }), sentence()];
  told.node.setAttribute("aria-live", "polite");
  await context.watch([playing, goal, ...games.flatMap(({ values, moves }) => [values, moves])], async () => {
    const { side, slots, values, won, moves } = game();
    for (const [place, each] of sliders.entries()) {
      each.node.hidden = place >= slots.length;
      if (each.node.hidden) continue;
      each.follow(side.axes[slots[place]], false);
      each.show(values.value[slots[place]]);
    }
    const x = await side.decode([values.value]);
    yours.show(x, summary.shape);
    describe(yours.canvas, inWords(stage, read(x)));
    symbolOf(side.role, yours.node).classList.add("framed");
    const met = misses(x).map((miss) => Math.abs(miss) < CLOSE);
    const ticked = names.map((name, k) => el("span", { class: met[k] && "met" }, `${met[k] ? "✓" : "○"} ${name}`));
    checks.replaceChildren(...ticked);
    if (met.every(Boolean)) won.set(true);
    for (const each of games) each.score.show(`${counted(each.moves.value, "move")}${each.won.value ? " ✓" : ""}`);
    context.live({ moves: moves.value, met: met.filter(Boolean).length });
    const other = games[1 - playing.value];
    const next = other.won.value ? "Try a new target." : `Now try {${other.side.role}|${other.side.heading}}.`;
    if (won.value) told.say(`Matched in ${counted(moves.value, "move")}. ${next}`);
    else told.say(`${met.filter(Boolean).length} of ${met.length} match.`);
  });

  let autoplayRun = 0;
  const letItPlay = async () => {
    const [mine, { side, slots, values, moves, won }] = [++autoplayRun, game()];
    const pace = REDUCED_MOTION.matches ? 20 : MILLISECONDS_EACH;
    startOver([game()]);
    while (!won.value && moves.value < MAX_MOVES) {
      const next = await obviousMove(side, values.value, slots, misses);
      if (mine !== autoplayRun || context.signal.aborted) return;
      values.set(next);
      moves.set(moves.value + 1);
      await pause(pace);
    }
  };
  const auto = button("Let it play", () => context.attempt(letItPlay));
  context.players.set(auto, () => autoplayRun++);
  const which = choice("Play with", playing, (i) => sides[i].heading);
  const again = button("Start over", () => startOver([game()]));
  const controls = div("latents", ...sliders.map(({ node }) => node));
  const scores = onPhone(2, across(games[1].score.node, games[0].score.node));
  return [
    down(46, across(target.node, yours.node), checks, onPhone(2, told.node)),
    down(28, onPhone(1, which), onPhone(1, controls), scores, onPhone(3, buttons(round.node, again, auto))),
  ];
}
