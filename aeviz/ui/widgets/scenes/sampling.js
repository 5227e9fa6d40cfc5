// A VAE's hourglass, with μ, σ, ε and z at its waist. Given `gradient`, it shows the backward pass.
import { Random } from "../maths/gaussian.js";
import { rate, reparameterize } from "../maths/likelihood.js";
import { codeBars, draggedCode } from "../parts/code.js";
import { buttons, choice, sentence } from "../parts/controls.js";
import { div, down, el, fixed, overRow, symbolOf } from "../parts/dom.js";
import { hourglass } from "../parts/hourglass.js";
import { modelWithInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";

const REACH = 3.2;

/**
 * The gradient of −log p(x | z) at every hidden layer, and at μ. A draw that is not reparameterized stops it.
 * @param {NonNullable<Model["layers"]>} layers @param {Float32Array} x
 * @param {Float32Array} z @param {Float32Array} drawn @param {number[]} mu @param {boolean} passes
 */
function backpropagate(layers, x, z, drawn, mu, passes) {
  /** @type {Float32Array[][]} */
  const [encoder, decoder] = [[], []];
  const atOutput = drawn.map((pixel, i) => pixel - x[i]);
  const atCode = layers.decoder.back(z, atOutput, decoder);
  // With z = μ + σ ε: ∂z/∂μ = 1, and ∂z/∂log σ² = σ ε / 2.
  const atHeads = Float32Array.of(...atCode, ...atCode.map((g, j) => (g * (z[j] - mu[j])) / 2));
  if (!passes) atHeads.fill(0);
  layers.encoder.back(x, atHeads, encoder);
  return { encoder, decoder, atCode: Math.hypot(...atCode), atMean: Math.hypot(...atHeads.subarray(0, mu.length)) };
}

/** @param {SceneContext} context */
export default async function (context) {
  const isBackward = Boolean(context.given.gradient);
  const { picker, model, input } = await modelWithInput(context, ["code"], { width: 19 });
  const seed = context.seed("Draw ε again");
  const options = isBackward ? ["drawn", "aside"] : ["aside", "prior"];
  const way = context.settings.choice("way", options[0], options);
  const dragged = draggedCode(context, [input.cell, seed.cell, way]);

  /** @param {string} title @param {"encoder" | "noise" | "code"} role */
  const column = (title, role) => codeBars(title, role, [6.4, 4.5], [15, 9]);
  const [belief, noise, code] = [column("μ ± σ", "encoder"), column("ε", "noise"), column("z", "code")];
  const [joint, output, told] = [el("b", { class: "joint" }), picture("Decoded", [19, 11.3]), sentence()];
  code.drag((z) => dragged.cell.set(z));
  const waist = div("draw", belief.node, noise.node, joint, code.node);
  const end = down(19, symbolOf("decoder", output.node), buttons(seed.node));
  const diagram = hourglass(input.node, waist, end, { half: [8.4, 4], height: [19, 9], neck: [12, 6] });
  diagram.node.classList.toggle("backward", isBackward);

  await context.watch([input.cell, seed.cell, way, dragged.cell], async () => {
    const x = await input.pixels();
    const read = await model.read(x);
    const q = way.value === "prior" ? { mu: read.q.mu.map(() => 0), sigma: read.q.mu.map(() => 1) } : read.q;
    const sampled = reparameterize(q, new Random(seed.cell.value).normals(model.latents));
    const z = Float32Array.from(dragged.or(sampled));
    const { pixels, hidden } = await model.draw(z);
    output.show(pixels, model.shape);
    belief.show(q.mu, REACH, q.sigma);
    const epsilon = z.map((value, j) => (value - q.mu[j]) / q.sigma[j]);
    noise.show(epsilon, REACH);
    code.show(z, REACH);
    noise.node.classList.toggle("asleep", way.value === "drawn");
    joint.textContent = way.value === "drawn" ? "✕" : isBackward ? "←" : "→";
    joint.classList.toggle("blocked", way.value === "drawn");
    if (isBackward && model.layers) {
      const back = backpropagate(model.layers, x, z, pixels, q.mu, way.value === "aside");
      diagram.encoder(back.encoder, way.value === "drawn");
      diagram.decoder(back.decoder);
      const [atCode, atMean] = [fixed(back.atCode, 1), fixed(back.atMean, 1)];
      context.live({ atCode, atMean });
      told.say(`The gradient has length {code|${atCode}} at z, and {encoder|${atMean}} at μ.`);
    } else {
      diagram.encoder(read.hidden, way.value === "prior");
      diagram.decoder(hidden);
      context.live({ kl: fixed(rate(q), 1), latents: model.latents });
      if (way.value === "prior") told.say("With {prior|μ = 0, σ = 1} the input plays no part.");
      else told.say(`This cloud costs {prior|${fixed(rate(q), 1)} nats} against the prior.`);
    }
  });
  const ways = isBackward ? ["Draw z itself", "Draw ε, compute z"] : ["The encoder", "The prior"];
  const which = choice(isBackward ? "Where the randomness is" : "Draw z from", way, ways);
  return overRow(diagram.node, down(26, which), down(30, told.node), down(17, picker.node));
}
