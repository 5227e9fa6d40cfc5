// A page's settings, which a link carries. A scene keeps its own under "scene.key"; a bare key serves every scene.
import { recall, remember } from "../data/cells.js";

/** @param {string} page @returns {Record<string, unknown>} */
export const settingsOf = (page) => recall(`page.${page}`) ?? {};

/** @param {string} page @param {object} settings */
export const keepSettings = (page, settings) => remember(`page.${page}`, settings);

/** A value of `undefined` removes its setting. @param {string} page @param {object} changes */
export const changeSettings = (page, changes) => keepSettings(page, { ...settingsOf(page), ...changes });
