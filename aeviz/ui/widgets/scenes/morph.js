// A path that is drawn across the map plays as a film.
import { along, isLine } from "../explore/geometry.js";
import { explorePicker, openEncodings } from "../explore/loading.js";
import { sizesFor } from "../explore/looks.js";
import { viewer } from "../explore/viewer.js";
import { linspace, mix, stack, thereAndBack } from "../maths/arrays.js";
import { slider } from "../parts/controls.js";
import { div, down, onPhone, percent, symbolOf } from "../parts/dom.js";
import { strip } from "../parts/picture.js";
import { colours } from "../parts/theme.js";

const [STOPS, SECONDS] = [12, 10];
/** @type {Record<"image" | "table" | "signal", Size[]>} */
const DECODED = {
  image: [
    [19.5, 9],
    [19.5, 9],
  ],
  table: [24, 19.5],
  signal: [35.5, [16.8, 11]],
};

/** @param {SceneContext} context */
export default async function (context) {
  const picker = explorePicker(context);
  const [opened] = await openEncodings(context, picker.summary());
  const { model } = opened;
  const path = context.settings.cell("path", [0.2, 0.35, 0.8, 0.65], (line) => isLine(line, 2));
  const fraction = context.settings.number("share", 0, { min: 0, max: 1, step: 0.002, format: percent });
  const view = await viewer(context, opened, {
    width: [40, 23.5],
    height: [21.6, 17],
    decoded: sizesFor(opened.encoding, DECODED),
  });
  const { map, layout, decoded } = view;
  view.tools(["Move", "Draw a path"], "Draw a path");

  // The map is read at a few stops only. Between them the code moves straight, where the map itself would jump.
  /** @type {ReturnType<typeof layout.value.codeAt>[]} */
  let stops = [];
  /** @param {number} t */
  const codeAlong = (t) => {
    const [at, i] = [t * (STOPS - 1), Math.min(STOPS - 2, Math.floor(t * (STOPS - 1)))];
    return { z: mix(stops[i].z, stops[i + 1].z, at - i), label: stops[Math.round(at)].label };
  };
  let onPath = map.at.value;
  const follow = () => {
    onPath = along(path.value, fraction.value);
    map.at.set(onPath);
  };
  view.source.codeAt = () =>
    map.at.value === onPath && stops.length ? codeAlong(fraction.value) : layout.value.codeAt(map.at.value);
  fraction.listen(follow);
  const film = strip(`The path at ${STOPS} stops`, [35.5, 23.5], STOPS);
  await context.watch([path, layout], async () => {
    stops = linspace(0, 1, STOPS).map((t) => layout.value.codeAt(along(path.value, t)));
    follow();
    const [codes, labels] = [stack(stops.map(({ z }) => z)), stops.map(({ label }) => label)];
    film.tile(await model.decode(codes, labels), model.kind);
  });
  decoded.rename("Decoded at the pointer", "Decoded");
  const decodeAt = (/** @type {ReturnType<typeof codeAlong>} */ { z, label }) => model.decode(z, label);
  decoded.animate((t) => decodeAt(codeAlong(thereAndBack(t))), model.kind, 120);

  const player = context.player("Play", SECONDS, (t) => fraction.set(thereAndBack(t)));
  map.marks.push((marker) => marker.line(path.value, colours.code, 3));
  map.onLine = (line) => {
    if (!isLine(line, 2)) return;
    path.set(line);
    player.playing.set(true);
  };
  map.at.listen(() => player.playing.value && map.at.set(onPath)); // a pointer on the map does not break into the film
  await map.start();
  const fields = div("fields in-line", picker.node, ...view.fields);
  const playing = div("playing", player.node, symbolOf("code", slider("Along the path", fraction)));
  const side = down(35.5, div("panels", decoded.node, view.how), playing, symbolOf("decoder", film.node));
  return [down(40, view.node, onPhone(2, fields)), side];
}
