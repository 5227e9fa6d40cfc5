// Every column set against every latent, in one table that suggests the latents' names.
import { askJson } from "../data/server.js";
import { explorePicker, openEncodings } from "../explore/loading.js";
import { viewer } from "../explore/viewer.js";
import { descending, linspace, magnitude, range, row, stack } from "../maths/arrays.js";
import { withValue } from "../maths/traversal.js";
import { axisLabel, symbol } from "../models/axes.js";
import { nameLatent, renamed } from "../models/names.js";
import { nameButton } from "../models/naming.js";
import { button, buttons, note, sentence } from "../parts/controls.js";
import { div, down, el, fixed, onPhone, symbolOf } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { strip } from "../parts/picture.js";
import { between, colours } from "../parts/theme.js";

/** One column's strength for each latent; see aeviz/analysis/metadata.py. @typedef {{key: string, name: string, type: string, strengths: number[]}} Line */
/** @typedef {import("../data/cells.js").Cell<number>} Chosen */

const [MAX_LATENTS, STEPS, REACH] = [14, 7, 2]; // in the table; of the strip; its standard deviations each way
const DEEPEST = 0.55; // of the code's colour, on which ink can still be read

/** ".91", "−.40" or "1". @param {number} strength */
const short = (strength) => fixed(strength).replace("0.", ".").replace("1.00", "1");

/** @param {Line} line @param {number[]} latents */
const strongest = ({ strengths }, latents) => latents[descending(latents.map((j) => Math.abs(strengths[j])))[0]];

/**
 * A row's heading picks it with its strongest latent, and a cell with its own.
 * @param {Line[]} lines @param {number[]} latents @param {Record<string, string>} suggestions @param {Chosen[]} chosen the line and the latent
 */
function strengthTable(lines, latents, suggestions, [line, latent]) {
  /** @param {number} i @param {number} j */
  const choose = (i, j) => [line.set(i), latent.set(j)];
  const cells = lines.map(({ name, strengths }, i) =>
    latents.map((j) => {
      const style = `background:${between(colours.card, colours.code, DEEPEST * Math.abs(strengths[j]) ** 1.5)}`;
      const cell = el("td", { style }, el(suggestions[j] === name ? "strong" : "span", {}, short(strengths[j])));
      cell.addEventListener("click", () => choose(i, j));
      return cell;
    }),
  );
  const heads = lines.map((each, i) => button(each.name, () => line.set(i), { title: each.name }));
  const mark = () => {
    for (const [i, head] of heads.entries()) {
      head.setAttribute("aria-pressed", String(i === line.value));
      for (const [n, j] of latents.entries())
        cells[i][n].classList.toggle("on", i === line.value && j === latent.value);
    }
  };
  for (const cell of [line, latent]) cell.follow(mark);
  const top = el("tr", {}, ...["column", ...latents.map(symbol)].map((text) => el("th", { scope: "col" }, text)));
  const body = heads.map((head, i) => el("tr", {}, el("th", { scope: "row" }, head), ...cells[i]));
  return el("table", {}, el("thead", {}, top), el("tbody", {}, ...body));
}

/** @param {SceneContext} context */
export default async function (context) {
  const picker = explorePicker(context);
  const [opened] = await openEncodings(context, picker.summary());
  const { encoding, model, names } = opened;
  const { width, summary } = encoding;
  /** @type {{lines: Line[], suggestions: Record<string, string>}} */
  const { lines, suggestions } = await askJson(encoding.path("associations.json"));
  if (!lines.length) {
    const words = `Nothing else is known of these ${encoding.noun}s. Give them labels or other columns, to see which latent follows each.`;
    return [div("empty", el("p", {}, words), down(22, picker.node))];
  }
  const spreads = row(encoding.basis, 1, width);
  // Those with a suggestion come first; then the widest, since an unused latent may follow a column by chance.
  const byUse = descending(spreads.map((spread, j) => spread + (j in suggestions ? magnitude(spreads) : 0)));
  const latents = byUse.slice(0, MAX_LATENTS).sort((a, b) => a - b);
  const suggested = latents.filter((j) => j in suggestions);
  const candidates = suggested.length ? suggested : latents;
  /** @param {Line} each */
  const clarity = (each) => {
    const j = strongest(each, candidates);
    const worth = encoding.column(each.key).role === "input" ? 1 : 2; // of a suggestion
    return Math.abs(each.strengths[j]) + (suggestions[j] === each.name ? worth : 0);
  };
  lines.sort((a, b) => clarity(b) - clarity(a));
  const line = context.settings.choice("line", 0, range(lines.length));
  const latent = context.settings.choice("latent", strongest(lines[line.value], candidates), latents);

  line.listen(() => latent.set(strongest(lines[line.value], candidates)));

  const scroller = el("div", { class: "strengths", role: "group", tabindex: 0 });
  scroller.append(strengthTable(lines, latents, suggestions, [line, latent]));
  const csv = () => [
    ["column", ...range(width).map((j) => `z${j + 1}`)],
    ...lines.map((each) => [each.name, ...each.strengths]),
  ];
  const table = figure("Columns against latents", [47, 23.5], scroller, { csv });
  table.remark(width > latents.length ? `${latents.length} of ${width} latents` : "");

  const view = await viewer(context, opened, { width: [28.5, 23.5], height: [13.7, 17], usual: "latents" });
  const [told, steps] = [sentence(), strip("", [28.5, 23.5], STEPS)];
  const adopt = button("", () =>
    context.attempt(() => nameLatent(summary, latent.value, lines[line.value].name.slice(0, 80))),
  );
  await context.watch([line, latent, renamed], async () => {
    const [j, { key, name, type, strengths }] = [latent.value, lines[line.value]];
    const others = latents.filter((other) => other !== j);
    view.colour.set(key);
    view.latents[0]?.set(j);
    view.latents[1]?.set(strongest(lines[line.value], others));
    const [size, way] = [Math.abs(strengths[j]), strengths[j] > 0 ? "rises with" : "falls with"];
    const verb = size < 0.3 ? "says little of" : type === "category" ? "differs by" : way;
    const measure = `: ${type === "category" ? "ε" : "ρ"} = ${fixed(strengths[j])}`;
    told.node.replaceChildren(symbolOf("code", el("b", {}, symbol(j))), ` ${verb} `, el("b", {}, name), measure);
    context.live({ strength: fixed(strengths[j]) });
    adopt.textContent = `Call ${symbol(j)} “${name}”`;
    adopt.disabled = names.latents[j] === name;
    const mean = row(encoding.basis, 0, width);
    const codes = linspace(-REACH, REACH, STEPS).map((step) => withValue([...mean], j, mean[j] + step * spreads[j]));
    steps.rename(`Along ${axisLabel({ latent: j, names })}`);
    steps.tile(await model.decode(stack(codes)), model.kind);
  });

  const unnamed = () => suggested.filter((j) => !names.latents[j]);
  const keepAll = button("Keep the suggested names", () =>
    context.attempt(async () => {
      for (const j of unnamed()) await nameLatent(summary, j, suggestions[j].slice(0, 80));
    }),
  );
  const listed = note("", { role: "status" });
  context.watch([renamed], () => {
    const labelOf = (/** @type {number} */ j) => `${symbol(j)} ${suggestions[j]}`;
    const kept = latents.filter((j) => names.latents[j]).map((j) => axisLabel({ latent: j, names }));
    const offered = unnamed().length ? `Suggested: ${unnamed().map(labelOf).join(", ")}. ` : "";
    const none = "No latent follows a column closely enough to be named after it.";
    listed.textContent = `${offered}${kept.length ? `Named: ${kept.join(", ")}.` : ""}` || none;
    keepAll.disabled = !unnamed().length;
  });
  const naming = nameButton(picker.summary, () => latents.map((j) => ({ latent: j, name: suggestions[j] })));

  await view.map.start();
  told.node.setAttribute("role", "status");
  return [
    down(47, table.node, div("suggestions", listed, buttons(keepAll, naming))),
    down(
      28.5,
      onPhone(2, div("fields", picker.node)),
      view.node,
      symbolOf("decoder", steps.node),
      div("verdicts", told.node, adopt),
    ),
  ];
}
