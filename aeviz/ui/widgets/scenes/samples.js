// Draws from the prior, decoded, for several code lengths.
import { FITS, sizesOf } from "../data/catalog.js";
import { loadModel } from "../data/model.js";
import { Random } from "../maths/gaussian.js";
import { buttons, slider, stat } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";
import { PHONE } from "../parts/theme.js";

const [SIDE, MOST_MODELS] = [6, 4];

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, FITS.generate, "vae-20");
  const sizes = sizesOf(picker.models, picker.summary());
  const first = Math.max(0, sizes.indexOf(picker.summary()) + 1 - MOST_MODELS);
  const models = await Promise.all(sizes.slice(first, first + MOST_MODELS).map(loadModel));
  const scale = { min: 0, max: 2 };
  const spread = lesson.number("spread", 1, scale);
  const seed = lesson.seed("Sample again");

  const grids = models.map(({ latents }) => picture(`${latents} latents`, [18.4, 11.3]));
  const columns = models.map(({ summary: { measures } }, i) => {
    const [active, bound] = [stat("active units"), stat("test ELBO, nats")];
    active.show(String(measures.active_units));
    bound.show(measures.negative_elbo === undefined ? "none" : fixed(-measures.negative_elbo, 1));
    if (PHONE.matches) grids[i].remark(`${measures.active_units} active`);
    const figures = across(active.node, bound.node);
    figures.classList.add("wide-only");
    return down(18.4, grids[i].node, figures);
  });
  await lesson.watch([spread, seed.cell], async () => {
    for (const [i, model] of models.entries()) {
      const z = new Random(seed.cell.value).normals(SIDE * SIDE * model.latents).map((e) => spread.value * e);
      grids[i].tile(await model.decode(z), model.shape, SIDE);
    }
  });
  const controls = across(
    down(38, slider("Spread of the draws (the prior's is 1)", spread, scale)),
    down(18.4, buttons(seed.node)),
    down(18.4, picker.node),
  );
  return [down(77, across(...columns), onPhone(1, controls))];
}
