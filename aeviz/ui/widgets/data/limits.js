// The numbers of aeviz/constants.py. They arrive with the catalog, before any scene is built.

/**
 * @typedef {"DIGIT_SIDE" | "DIGIT_BOX" | "DIGIT_STROKE" | "TEST_DIGITS" | "FIRST_DIGIT" | "MOST_IMAGE_BYTES" | "PHOTO_SIDE"
 *   | "MOST_ROWS" | "LINEAR_REACH" | "BINS" | "MOST_LEVELS" | "ACTIVE_VARIANCE" | "MOVED_SHARE" | "READ_SIDE"
 *   | "MOST_RUN_LATENTS" | "MOST_RUN_BETA" | "MOST_RUN_STEPS" | "MOST_SEED"} Single
 */
export const limits =
  /** @type {Record<Single, number> & Record<"LOG_VARIANCE_RANGE" | "SWEEP", [number, number]>} */ ({});

export const digitShape = () => [1, limits.DIGIT_SIDE, limits.DIGIT_SIDE];
