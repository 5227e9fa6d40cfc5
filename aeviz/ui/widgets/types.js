// The types that many modules name in their JSDoc. This file is no module, so they need no import.
/** @typedef {import("./models/catalog.js").Catalog} Catalog */
/** @typedef {import("./explore/encoding.js").DatasetEncoding} DatasetEncoding */
/** @typedef {import("./models/catalog.js").Fits} Fits */
/** @typedef {import("./explore/groups.js").Group} Group */
/** @typedef {import("./kinds/kind.js").Kind} Kind */
/** @typedef {import("./models/model.js").Model} Model */
/** @typedef {import("./parts/pen.js").Pen} Pen */
/** @typedef {import("./lecture/context.js").SceneContext} SceneContext */
/** @typedef {import("./models/pair.js").Side} Side */
/** @typedef {import("./parts/theme.js").Size} Size */
/** @typedef {import("./models/catalog.js").Summary} Summary */
/** @typedef {import("./lecture/context.js").Topic} Topic */
