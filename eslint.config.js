// ESLint runs one rule, which holds the widgets to the browsers in package.json. Biome does the rest of the linting.
import compat from "eslint-plugin-compat";

export default [
  { ...compat.configs["flat/recommended"], settings: { lintAllEsApis: true } },
  { languageOptions: { ecmaVersion: 2022 } },
];
