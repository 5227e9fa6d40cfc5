// The two computation graphs of the reparameterization trick.
import { drawing, stroked, text } from "./chart.js";
import { svg } from "./dom.js";
import { colours } from "./theme.js";

const RADIUS = 17;

/** @param {string} title @param {boolean} reparameterized @param {string} colour */
export function computationGraph(title, reparameterized, colour) {
  const made = drawing(title, [12.5, 11.3], [12.7, 11.4]);
  const middle = made.width / 2;
  /** @type {Record<string, number[]>} */
  const places = { f: [middle, 24], z: [middle, 81], μ: [middle - 62, 138], σ: [middle, 138], ε: [middle + 62, 138] };
  const inputs = reparameterized ? ["μ", "σ", "ε"] : ["μ", "σ"];
  /** @param {string} from @param {string} to @param {boolean} passes whether a gradient can go back along it */
  const edge = (from, to, passes) => {
    const [[ax, ay], [bx, by]] = [places[from], places[to]];
    const length = Math.hypot(bx - ax, by - ay);
    const turn = `translate(${ax} ${ay}) rotate(${(180 * Math.atan2(by - ay, bx - ax)) / Math.PI})`;
    const ink = passes ? colour : colours.quiet;
    const shaft = stroked(`M${RADIUS} 0H${length - RADIUS - 6}`, ink, passes ? 3 : 1.5, passes ? undefined : "3 3");
    return svg("g", { transform: turn }, shaft, svg("path", { d: `M${length - RADIUS - 1} 0l-9 -5v10z`, fill: ink }));
  };
  const nodes = ["f", "z", ...inputs].flatMap((name) => {
    const [x, y] = places[name];
    const drawn = name === (reparameterized ? "ε" : "z");
    const look = { fill: drawn ? colours.ink : colours.card, stroke: colours.ink, "stroke-width": 1.5 };
    const round = svg("circle", { cx: x, cy: y, r: RADIUS, ...look });
    const square = svg("rect", { x: x - 15, y: y - 15, width: 30, height: 30, rx: 6, ...look });
    return [drawn ? round : square, text(name, x, y, { fill: drawn ? colours.card : colours.ink, "font-size": 18 })];
  });
  const edges = [edge("z", "f", true), ...inputs.map((name) => edge(name, "z", reparameterized && name !== "ε"))];
  const caption = reparameterized ? "gradients pass" : "gradients stop";
  const shown = `${inputs.join(", ")} lead to z, and z to f. ${reparameterized ? "ε" : "z"} is drawn at random, so ${caption}.`;
  made.fill([...edges, ...nodes, text(caption, middle, 169, { fill: colour, "font-weight": 600 })], undefined, shown);
  return made.node;
}
