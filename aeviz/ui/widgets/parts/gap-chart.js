// log p(x) as a ceiling, with the ELBO standing under it and the gap between them.
import { clamp } from "../maths/arrays.js";
import { drawing, stroked, text } from "./chart.js";
import { fixed, svg } from "./dom.js";
import { colours, smallText } from "./theme.js";
import { linearTicks } from "./ticks.js";

/** @param {string} title @param {Size} across @param {Size} tall */
export function gapChart(title, across, tall) {
  const made = drawing(title, across, tall);
  return {
    ...made,
    /** @param {number} evidence @param {number} elbo @param {number} encoders the ELBO of the encoder's own q */
    draw(evidence, elbo, encoders) {
      const depth = Math.max(2.5, 2.5 * (evidence - encoders));
      const [left, right, top, bottom] = [4 * smallText, 4 * smallText + 0.2 * made.width, 36, made.height - 10];
      /** @param {number} nats */
      const y = (nats) => top + (bottom - top) * clamp((evidence - nats) / depth, 0, 1);
      const large = { "text-anchor": "start", "font-size": Math.max(17, smallText), "font-weight": 700 };
      const gapAt = Math.max(top + 14, Math.min((top + y(elbo)) / 2, bottom - 34));
      const elboAt = clamp(y(elbo) + 14, gapAt + 22, bottom - 10);
      const ticks = linearTicks(evidence - depth, evidence, made.height / 80);
      const column = { x: left, width: right - left };
      const marks = [
        ...ticks.map(([at, label]) => text(label, left - 5, y(at), { "text-anchor": "end" })),
        svg("rect", { ...column, y: top, height: y(elbo) - top, fill: colours.gap, opacity: 0.45 }),
        svg("rect", { ...column, y: y(elbo), height: bottom - y(elbo), fill: colours.line }),
        stroked(`M${left} ${top}H${made.width - 10}`, colours.truth, 4),
        stroked(`M${left} ${y(encoders)}H${right}`, colours.encoder, 2.5, "5 4"),
        text(`log p(x) = ${fixed(evidence)}`, left, top - 17, { ...large, fill: colours.truth }),
        text(`gap ${fixed(evidence - elbo)}`, right + 9, gapAt, { ...large, fill: colours.gap }),
        text(`ELBO ${fixed(elbo)}`, right + 9, elboAt, { ...large, fill: colours.loss }),
      ];
      const nats = { "log p(x)": evidence, ELBO: elbo, gap: evidence - elbo, "ELBO of the encoder": encoders };
      const shown = Object.entries(nats).map(([name, value]) => `${name} ${fixed(value)}`);
      made.fill(marks, () => [["quantity", "nats"], ...Object.entries(nats)], `In nats: ${shown.join(", ")}.`);
    },
  };
}
