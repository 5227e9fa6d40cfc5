// Image, code, output and error, for an autoencoder and for PCA with as many components.
import { FITS, loadAtlas, sizesOf } from "../data/catalog.js";
import { loadModel } from "../data/model.js";
import { extent, meanSquaredError } from "../maths/arrays.js";
import { throughPca } from "../maths/pca.js";
import { barAxis, bars, chart } from "../parts/chart.js";
import { stat } from "../parts/controls.js";
import { across, down, fixed, onPhone } from "../parts/dom.js";
import { errorMap } from "../parts/images.js";
import { INPUT_WIDTH, modelInput } from "../parts/input.js";
import { modelPicker } from "../parts/picker.js";
import { picture } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

/** @param {string} name @param {string} colour */
function lane(name, colour) {
  const code = chart(`${name}: the code`, [19, 23.5], [13, 9]);
  const [output, error] = [picture(`${name}: output`, [13, 11.3]), picture("Error", [13, 11.3])];
  return {
    node: across(onPhone(3, code.node), output.node, error.node),
    /** @param {Float32Array} x @param {Float32Array} z @param {Float32Array} drawn @param {number[]} shape @param {number} reach */
    show(x, z, drawn, shape, reach) {
      output.show(drawn, shape);
      error.draw(errorMap(x, drawn, shape));
      error.remark(`MSE ${fixed(meanSquaredError(x, drawn), 4)}`);
      code.remark(`${x.length} → ${z.length}`);
      const high = Math.max(reach, ...extent(z).map(Math.abs));
      code.draw({ x: barAxis("", z.length), y: { label: "", low: -high, high }, series: [bars("code", z, colour)] });
    },
  };
}

/** @param {import("../shell/lesson.js").Lesson} lesson */
export default async function (lesson) {
  const picker = modelPicker(lesson, FITS.reconstruct, "ae-32");
  const input = await modelInput(lesson, picker.summary());
  const [learned, linear] = [lane("Autoencoder", colours.accent), lane("PCA", colours.second)];
  const tested = stat("MSE over the test set");
  await lesson.watch([picker.cell, input.cell], async () => {
    const [model, atlas] = await Promise.all([loadModel(picker.summary()), loadAtlas(picker.summary())]);
    const x = await input.pixels();
    const z = await model.encode(x);
    const usual = Math.max(1, ...extent(atlas.codes.subarray(0, 2000)).filter(Number.isFinite).map(Math.abs));
    learned.show(x, z, await model.decode(z), model.shape, usual);
    tested.show(fixed(model.summary.measures.mse, 4));
    linear.node.hidden = !atlas.pca;
    if (atlas.pca) {
      const flat = throughPca(atlas.pca, x);
      linear.show(x, flat.code, flat.output, model.shape, 6);
    }
  });
  const sizes = picker.steps(
    "Bottleneck size",
    sizesOf(picker.models, picker.summary()),
    ({ recipe }) => recipe.latents,
  );
  return [
    down(INPUT_WIDTH, input.node, onPhone(1, sizes)),
    down(47, learned.node, onPhone(2, linear.node)),
    onPhone(4, down(13, picker.node, tested.node)),
  ];
}
