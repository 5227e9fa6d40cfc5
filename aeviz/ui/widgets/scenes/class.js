// The class map. A student draws, and sees her own dot among the others. The host sees every digit.
import { invitation } from "../classroom/invitation.js";
import { pollClass, post } from "../classroom/polling.js";
import { packPixels, unpackPixels } from "../data/bytes.js";
import { Cell } from "../data/cells.js";
import { digit, replaceDigit } from "../data/digit.js";
import { newestWins } from "../data/pacing.js";
import { askJson, messageOf, Problem, pause } from "../data/server.js";
import { recall, remember } from "../data/storage.js";
import { fileOf } from "../lecture/links.js";
import { clamp, EMPTY, nearest, row, stack } from "../maths/arrays.js";
import { loadPreviewCodes } from "../models/catalog.js";
import { loadModel } from "../models/model.js";
import { button, buttons, choice, sentence } from "../parts/controls.js";
import { counted, down, onPhone, symbolOf } from "../parts/dom.js";
import { toCanvas } from "../parts/images.js";
import { digitInput } from "../parts/input.js";
import { picture } from "../parts/picture.js";
import { boxAround, plane } from "../parts/plane.js";
import { drawCodes } from "../parts/scatter.js";
import { colours } from "../parts/theme.js";

/** With no code, the pad is empty. @typedef {{z: number[] | null, pixels: string}} Drawing */
/** @typedef {{context: SceneContext, server: import("../models/catalog.js").Server, model: Model, map: import("../parts/plane.js").Plane}} Board */

const [REACH, EDGE] = [3.2, 3]; // a code beyond the edge is drawn on it
const [HOST_MS, STUDENT_MS, SEND_MS, RETRY_MS] = [300, 2000, 250, 1000];

/** @param {ArrayLike<number>} z */
const onMap = (z) => Array.from(z, (value) => clamp(value, -EDGE, EDGE));

/** @param {SceneContext} context @param {() => string} query @param {number} ms */
function classState(context, query, ms) {
  const poll = pollClass(query, () => ms, context.signal);
  const offline = "The server cannot be reached. The map goes on when it is back.";
  poll.isOnline.listen(() => context.notify(poll.isOnline.value ? "" : offline, poll));
  return poll;
}

/** Only what she does on this page joins the map, and not a drawing that she brought along. @param {Board} board */
async function forStudent({ context, model, map }) {
  /** Her newest drawing, until the server has it. @type {Cell<Drawing | null>} */
  const unsent = new Cell(recall("unsent"));
  /** @type {Drawing | undefined} */
  let mine = unsent.value ?? (await askJson("api/class?map=mine")).drawing;
  if (mine && typeof digit.value === "number") replaceDigit(mine.pixels); // a new tab starts with a stock digit
  const [input, decoded, told] = [digitInput(context, 22), picture("Decoded", [17, 8]), sentence()];
  const { state, refresh } = classState(context, () => "map", STUDENT_MS);
  const failure = new Cell("");
  const send = newestWins(async () => {
    while (unsent.value && !context.signal.aborted) {
      const drawing = unsent.value;
      failure.set(await post("drawing", drawing).then(() => "", messageOf));
      if (!failure.value && state.value.isSent !== Boolean(drawing.z)) await refresh();
      if (!failure.value && unsent.value === drawing) unsent.set(null);
      await pause(failure.value ? RETRY_MS : SEND_MS);
    }
  });
  unsent.follow(() => [remember("unsent", unsent.value), send()]);
  let seen = input.cell.value;
  context.watch([input.cell], async () => {
    if (input.cell.value === seen) return;
    seen = input.cell.value;
    const x = await input.pixels();
    mine = { z: x.some(Boolean) ? [...(await model.encode(x))] : null, pixels: packPixels(x) };
    unsent.set(mine);
  });
  await refresh();
  await context.watch([unsent, state, failure], async () => {
    const { dots, seat, frozen, isSent } = state.value;
    const [others, z] = [dots.filter(([number]) => number !== seat), (unsent.value || isSent) && mine?.z];
    map.marks((pen) => {
      for (const [, a, b] of others) pen.dot(onMap([a, b]), colours.decoder, 3);
      if (!z) return;
      pen.probe(onMap(z));
      pen.label("you", onMap(z), colours.code);
    });
    if (unsent.value) told.say(failure.value ? `Your digit waits, and goes when it can. ${failure.value}` : "Sending…");
    else if (frozen) told.say("The lecturer has frozen the map.");
    else if (isSent) told.say(`Your digit is sent, with no name. ${counted(others.length, "other")} on the map.`);
    else told.say("Draw a digit, and it joins the map.");
    decoded.show(z ? await model.decode(z) : new Float32Array(model.shape[1] * model.shape[2]), model.shape);
  });
  return [input.node, map.node, down(19, onPhone(1, symbolOf("decoder", decoded.node)), told.node)];
}

/** @param {Board} board */
async function forHost({ context, server, model, map }) {
  const showsDrawings = new Cell(false); // no setting, so that neither a link nor a reload turns it on
  const { state, refresh } = classState(context, () => (showsDrawings.value ? "map=drawings" : "map"), HOST_MS);
  showsDrawings.listen(refresh);
  const marked = new Cell(0);
  /** @param {object} message */
  const order = (message) => context.attempt(() => post("order", message).then(refresh));
  const hide = button("Hide marked", () => order({ do: "hide", seat: marked.value }));
  const unhide = button("", () => order({ do: "unhide" }));
  const freeze = button("Freeze", () => order({ do: state.value.frozen ? "thaw" : "freeze" }));
  const [wall, told] = [picture("The whole class", [18, 23.5]), sentence()];
  const places = () => stack(state.value.dots.map(([, a, b]) => onMap([a, b])));
  const markedAt = () => state.value.dots.findIndex(([number]) => number === marked.value);
  /** @param {number} i */
  const mark = (i) => marked.set(state.value.dots.at(i % state.value.dots.length)?.[0] ?? 0);
  const markNext = (/** @type {number[]} */ [x, y]) => mark(markedAt() + Math.sign(x + y));
  const origin = () => [0, 0];
  map.drag(origin, (point) => mark(nearest(places(), point)), markNext);

  /** By code or drawing, so that only what has changed is decoded. @type {Map<string, {pixels: Float32Array, canvas: HTMLCanvasElement}>} */
  let tiles = new Map();
  await context.watch([state, marked, showsDrawings], async () => {
    const { dots, frozen, hidden } = state.value;
    const [points, at, size] = [places(), markedAt(), model.shape[1] * model.shape[2]];
    const keys = dots.map(([, a, b, drawing]) => (showsDrawings.value && drawing) || `${a} ${b}`);
    const fresh = dots.filter((_, i) => !tiles.has(keys[i]));
    const codes = fresh.flatMap(([, a, b]) => [a, b]);
    const decoded = codes.length ? await model.background.decode(codes) : EMPTY;
    const shown = dots.map((dot, i) => {
      const known = tiles.get(keys[i]);
      if (known) return known;
      const pixels = keys[i] === dot[3] ? unpackPixels(keys[i]) : row(decoded, fresh.indexOf(dot), size);
      return { pixels, canvas: toCanvas({ pixels, shape: model.shape }) };
    });
    tiles = new Map(shown.map((tile, i) => [keys[i], tile]));
    const half = dots.length > 60 ? 0.13 : 0.2;
    map.marks((pen) => {
      for (const [i, { canvas }] of shown.entries()) {
        const [[x, y], side] = [pen.place(row(points, i, 2)), (pen.side * half) / REACH];
        pen.ctx.drawImage(canvas, x - side / 2, y - side / 2, side, side);
      }
      if (at >= 0) pen.outline(boxAround(1.15 * half, row(points, at, 2)), colours.code, 3);
    });
    const across = Math.max(4, Math.ceil(Math.sqrt(dots.length)));
    const sheet = new Float32Array(across ** 2 * size);
    sheet.set(stack(shown.map(({ pixels }) => pixels)));
    wall.tile(sheet, model.shape, across);
    if (dots.length) told.say(`${counted(dots.length, "digit")} on the map. Click one to mark it.`);
    else told.say("Scan, and draw a digit.");
    freeze.textContent = frozen ? "Unfreeze" : "Freeze";
    hide.disabled = at < 0;
    Object.assign(unhide, { textContent: `Unhide ${hidden}`, hidden: !hidden });
  });
  const kind = choice("Show", showsDrawings, ["Reconstructions", "Drawings"], [false, true]);
  const clear = button("Clear", () => order({ do: "clear" }));
  const inviting = down(22, await invitation(server, fileOf(context.page, context.outline)), told.node);
  const ordering = down(21, symbolOf("decoder", wall.node), kind, buttons(freeze, clear, hide, unhide));
  return [onPhone(3, inviting), map.node, ordering];
}

/** @param {SceneContext} context */
export default async function (context) {
  const { server, models } = context.catalog;
  if (!server?.inRoom) throw new Problem("The class map needs a room. Start with: aeviz app --room");
  const [summary] = models.filter(({ name }) => context.given.models.includes(name));
  const [model, previewCodes] = await Promise.all([loadModel(summary), loadPreviewCodes(summary)]);
  const map = plane("The class map", [28, 15]);
  symbolOf("code", map.node);
  map.backdrop(boxAround(REACH), ["z₁", "z₂"], (pen) => {
    drawCodes(pen, previewCodes.codes, previewCodes.labels, summary.data.label_names);
    pen.faded(0.62, () => pen.fill(pen.box, colours.card));
  });
  return (server.isHost ? forHost : forStudent)({ context, server, model, map });
}
