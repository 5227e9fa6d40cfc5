// Photos, codes and decoded pictures on canvases, and the layout that the scenes which edit a code share.
import { Cell } from "../data/cells.js";
import { pause } from "../data/server.js";
import { clamp, extent, mean, range } from "../maths/arrays.js";
import { describe } from "../parts/alternatives.js";
import { buttons, choice } from "../parts/controls.js";
import { contextOf, div, down, el, fixed, onPhone, percent, symbolOf } from "../parts/dom.js";
import { figure } from "../parts/figure.js";
import { funnel } from "../parts/hourglass.js";
import { enlarged, toCanvas } from "../parts/images.js";
import { channelsOf, FONT, PHONE, pixelsOf, sharpness, smallText } from "../parts/theme.js";
import { channelOf, imageOf } from "./measures.js";

/** @typedef {import("../parts/figure.js").Image} Image */
/** @typedef {import("./codecs.js").Codec} Codec */

/** A channel's values from −REACH, through 0, to REACH. They are the code's colour in both themes. */
const SHADES = ["#0c0a2e", "#5b53e6", "#ffffff"].map(channelsOf);
const [REACH, REST_MS, SAVED_SIDE] = [2.5, 300, 1024];

/** Units on a projector and on a phone, in the scenes that edit a code. @type {Record<"code" | "output", [number, number]>} */
export const SIZES = { code: [20, 11.3], output: [24, 23.5] };

/** One channel of a code, as a picture. @param {Image} code @param {number} channel */
export function shaded(code, channel) {
  const { pixels, shape } = channelOf(code, channel);
  return imageOf([3, shape[1], shape[2]], (c, v, u) => {
    const t = clamp(pixels[v * shape[2] + u] / REACH, -1, 1);
    return (SHADES[1][c] + Math.abs(t) * (SHADES[t < 0 ? 0 : 2][c] - SHADES[1][c])) / 255;
  });
}

/** @param {Image} code @param {number} channel */
export function aboutChannel(code, channel) {
  const [low, high] = extent(channelOf(code, channel).pixels);
  return `Channel ${channel + 1} runs from ${fixed(low, 1)} to ${fixed(high, 1)}.`;
}

/** A square picture. @param {string} title @param {Size} size @param {boolean} [isCoarse] with each of its pixels a sharp square */
export function square(title, size, isCoarse = false) {
  const canvas = el("canvas", { class: isCoarse ? "square blocky" : "square", role: "img", width: 1, height: 1 });
  const made = figure(title, size, canvas, { png: () => enlarged(canvas, SAVED_SIDE) });
  return {
    ...made,
    canvas,
    /** @param {Image} image @param {string} [about] its text alternative */
    show(image, about) {
      toCanvas(image, canvas);
      describe(canvas, about ?? `A picture ${image.shape[2]} pixels across, ${percent(mean(image.pixels))} bright.`);
    },
  };
}

/** All channels of a code, side by side and numbered. @param {string} title @param {Size} size */
export function codeGrid(title, size) {
  const side = Math.round(pixelsOf(size) * sharpness());
  const [view, tile] = [square(title, size), el("canvas")];
  const ctx = contextOf(Object.assign(view.canvas, { width: side, height: side }));
  symbolOf("code", view.node);
  /** @param {Image} code @param {number} [place] of a cell to mark */
  const show = (code, place) => {
    const [channels, , width] = code.shape;
    const [columns, text] = [Math.ceil(Math.sqrt(channels)), (smallText + 1) * sharpness()];
    const gap = 4 * sharpness();
    const step = (side + gap) / columns;
    ctx.clearRect(0, 0, side, side);
    Object.assign(ctx, { imageSmoothingEnabled: false, font: `600 ${text}px ${FONT}`, lineJoin: "round" });
    for (const c of range(channels)) {
      const [left, top, length] = [step * (c % columns), step * Math.floor(c / columns), step - gap];
      ctx.drawImage(toCanvas(shaded(code, c), tile), left, top, length, length);
      Object.assign(ctx, { fillStyle: "#fff", strokeStyle: "#0c0a2e", lineWidth: text / 4 });
      if (length > 3 * text) {
        ctx.strokeText(String(c + 1), left + text / 3, top + 1.1 * text);
        ctx.fillText(String(c + 1), left + text / 3, top + 1.1 * text);
      }
      if (place === undefined) continue;
      const cell = length / width;
      Object.assign(ctx, { strokeStyle: "#ff9420", lineWidth: gap / 2 });
      ctx.strokeRect(left + cell * (place % width) - 1, top + cell * Math.floor(place / width) - 1, cell + 2, cell + 2);
    }
    describe(
      view.canvas,
      range(Math.min(channels, 4))
        .map((c) => aboutChannel(code, c))
        .join(" "),
    );
    view.saves.csv = () => [
      ["row", "column", ...range(channels).map((c) => `channel ${c + 1}`)],
      ...range(width * width).map((n) => [
        Math.floor(n / width),
        n % width,
        ...range(channels).map((c) => code.pixels[c * width * width + n]),
      ]),
    ];
  };
  return { ...view, show };
}

/**
 * What the decoder draws for the code in `code`. A model on the server gets a linear preview at once, and is asked
 * when the code has come to rest. `onDrawn` hears only of true pictures.
 * @param {SceneContext} context @param {Codec} codec @param {string} title @param {Size} size
 * @param {(picture: Image, code: Image) => unknown} [onDrawn]
 */
export function decodedView(context, codec, title, size, onDrawn) {
  const [view, decode, { preview }] = [square(title, size), codec.decoder(), codec];
  /** @type {Cell<Image | undefined>} */
  const code = new Cell(undefined);
  /** @type {{code: Image, picture: Image} | undefined} */
  let known;
  context.watch([code], async (isStale) => {
    const asked = code.value;
    if (asked && preview) await pause(REST_MS);
    if (!asked || (preview && isStale())) return;
    known = { code: asked, picture: await decode(asked) };
    if (preview && isStale()) return;
    view.show(known.picture);
    view.remark("");
    await onDrawn?.(known.picture, asked);
  });
  context.watch([code], () => {
    if (!preview || !code.value) return;
    view.show(preview.draw(code.value, known));
    view.remark("linear preview…");
  });
  return { ...view, node: symbolOf("decoder", view.node), code };
}

/** A choice among small pictures. @template T @param {string} label @param {Cell<T>} cell @param {T[]} options @param {string[]} names @param {HTMLElement[]} pictures */
export function pictureChoice(label, cell, options, names, pictures) {
  const node = choice(label, cell, names, options);
  for (const [i, span] of node.querySelectorAll("label > span").entries()) {
    span.replaceChildren(pictures[i], el("i", { class: "unseen" }, names[i]));
    span.parentElement?.setAttribute("title", names[i]);
  }
  node.classList.add("of-pictures");
  node.style.setProperty("--across", String(clamp(options.length, 5, 8)));
  return node;
}

/** The channel in hand, chosen among small pictures of all of them. @param {SceneContext} context @param {Codec} codec */
export function channelPicker(context, { channels }) {
  const options = range(channels);
  const canvases = options.map(() => el("canvas", { class: "blocky", "aria-hidden": "true" }));
  const cell = context.settings.choice("channel", 0, options);
  const names = options.map((c) => `Channel ${c + 1}`);
  return {
    cell,
    node: symbolOf("code", pictureChoice("Channel", cell, options, names, canvases)),
    /** @param {Image} code */
    show(code) {
      for (const [c, canvas] of canvases.entries()) toCanvas(shaded(code, c), canvas);
    },
  };
}

/** @typedef {{node: HTMLElement, upload: HTMLElement}} PhotoControls */

/** @param {PhotoControls} photos */
export const photoControls = ({ node, upload }) => [onPhone(3, node), onPhone(3, buttons(upload))];

/** A scene's own controls, and at the foot those of the photo and the model. @param {HTMLElement[]} own @param {PhotoControls} photos @param {{controls: HTMLElement[]}} model */
export function controlColumn(own, photos, model) {
  const column = down(20, ...own, div("stretch"), ...photoControls(photos), ...model.controls);
  column.classList.add("photo-controls");
  return column;
}

/** The model's controls, where there is more width than height. @param {{controls: HTMLElement[]}} model */
export const modelRow = ({ controls }) => onPhone(4, div("model-row", ...controls));

/**
 * Controls at the left; then the code, the decoder and its picture, above a sentence about them.
 * @param {{controls: HTMLElement[], code: HTMLElement, output: HTMLElement, told: HTMLElement}} parts
 * @param {PhotoControls} photos @param {{controls: HTMLElement[]}} model
 */
export function workbench({ controls, code, output, told }, photos, model) {
  const decoder = funnel("decoder", { half: 10, height: SIZES.output, neck: SIZES.code });
  const diagram = PHONE.matches ? [output, onPhone(2, code)] : [div("decoding-row", code, decoder.node, output)];
  const own = controls.map((node) => onPhone(1, node));
  return [controlColumn(own, photos, model), down(54, ...diagram, onPhone(2, told))];
}
