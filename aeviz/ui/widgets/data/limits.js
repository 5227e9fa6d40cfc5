// The numbers of aeviz/constants.py. They arrive with the catalog, before any scene is built.

/**
 * @typedef {"DIGIT_SIDE" | "DIGIT_BOX" | "DIGIT_STROKE" | "TEST_DIGITS" | "FIRST_DIGIT" | "MAX_IMAGE_BYTES" | "PHOTO_SIDE"
 *   | "MAX_MAPPED_LATENTS" | "MAX_ROWS" | "LINEAR_REACH" | "BINS" | "MAX_LEVELS" | "ACTIVE_VARIANCE" | "MOVED_FRACTION" | "READ_SIDE"
 *   | "MAX_RUN_LATENTS" | "MAX_RUN_BETA" | "MAX_RUN_STEPS" | "MAX_SEED" | "MIN_GROUP" | "MIN_DIAGNOSED" | "SPATIAL_SIDE"} Single
 */
export const limits =
  /** @type {Record<Single, number> & Record<"LOG_VARIANCE_RANGE" | "SWEEP", [number, number]>} */ ({});

export const digitShape = () => [1, limits.DIGIT_SIDE, limits.DIGIT_SIDE];
