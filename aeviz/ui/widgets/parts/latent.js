// A slider for one latent. It may run from right to left, but its value is always the latent's own.
import { axisLabel, valueAt } from "../models/axes.js";
import { rawSlider } from "./controls.js";
import { fixed, symbolOf } from "./dom.js";

/** @typedef {import("../models/axes.js").Axis} Axis */

/** It takes and gives slider positions, from −reach to reach. @param {number} reach @param {(position: number) => void} onMove */
export function latentSlider(reach, onMove) {
  /** @type {Axis} */
  let axis = { latent: 0, centre: 0, scale: 1, active: true };
  const control = rawSlider("", { min: -reach, max: reach }, (value) => onMove((value - axis.centre) / axis.scale));
  return {
    node: symbolOf("code", control.node),
    /** @param {number} position */
    show: (position) => control.show(valueAt(axis, position)),
    /** @param {Axis} next @param {boolean} [named] false hides what the latent does */
    follow(next, named = true) {
      axis = next;
      const spread = Math.abs(axis.scale);
      const [min, max] = [-reach, reach].map((end) => axis.centre + end * spread);
      Object.assign(control.input, { min, max, step: 0.01 * spread, dir: axis.scale < 0 ? "rtl" : "ltr" });
      const cost = named && axis.kl !== undefined ? `${fixed(axis.kl, 1)} nats` : "";
      control.rename(axisLabel(named ? axis : { latent: axis.latent }), cost);
      control.node.classList.toggle("idle", !axis.active);
    },
  };
}
