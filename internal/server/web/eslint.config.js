import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({ ignores: ["assets/preact", "types/api.d.ts"] }, js.configs.recommended, {
  files: ["assets/**/*.js", "types/*.ts"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "no-undef": "off", // tsc knows the browser's names
    eqeqeq: "error",
  },
});
