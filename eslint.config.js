import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

// These predate the linter. Every other script is checked, so do not extend this list.
const UNLINTED_SCRIPTS = [
  "pix2act/browser/js/{clipboard,clock,components,fonts,layout,page,scroll_bars,speck,wheel}.js",
  "pix2act/collection/recorder/js/recorder.js",
  "pix2act/envs/js/{advice,controls,pointed_control}.js",
  "pix2act/envs/miniwob/js/demonstrators/{choices,clicks,drags,forms,games,geometry,navigation,shapes}.js",
  "pix2act/envs/miniwob/js/demonstrators/{typing,widgets}.js",
  "pix2act/envs/miniwob/js/miniwob.js",
  "pix2act/envs/synthetic/js/{letters,letters_demonstrator,practice,practice_demonstrator,practice_looks}.js",
  "pix2act/envs/synthetic/js/{practice_parts,practice_scenes,practice_text}.js",
  "pix2act/envs/task_file/js/{expert,user,user_animations,user_clipboard,user_clock,user_confined}.js",
  "pix2act/envs/task_file/js/{user_random,user_select,user_steps,user_work}.js",
  "pix2act/envs/webshop/js/{demonstrator,webshop}.js",
  "pix2act/envs/webshop/pages/options.js",
];

export default defineConfig([
  globalIgnores([".venv", "build", "data", "runs", ...UNLINTED_SCRIPTS]),
  js.configs.recommended,
  {
    // Injected into pages as classic scripts, where they share one namespace object.
    files: ["pix2act/**/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, pix2act: "readonly" } },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
]);
