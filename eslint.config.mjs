import js from "@eslint/js";

const FIREFOX_GLOBALS = "BrowsingContext Cc ChromeUtils Ci Cr Cu Services URL WindowGlobalChild";

export default [
  {
    ignores: [
      "**/*",
      "!extension/",
      "!extension/**",
      "!fixtures/",
      "!fixtures/**",
      "!pytest_aite/",
      "!pytest_aite/**",
      "pytest_aite/audit/axe-core/**",
      "!eslint.config.mjs",
    ],
  },
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // The agent's files share one scope, which only tsc can see. It finds the undefined names.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      eqeqeq: "error",
    },
  },
  {
    files: ["extension/firefox/privileged/*"],
    languageOptions: { globals: Object.fromEntries(FIREFOX_GLOBALS.split(" ").map((name) => [name, "readonly"])) },
  },
  { files: ["fixtures/mallbucks/**/*.js", "pytest_aite/tools/**/*.js"], languageOptions: { sourceType: "module" } },
];
