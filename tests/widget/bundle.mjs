// Prints `/widget.js`. `make widget` commits it to web/widget/dist, so that `cargo build` needs no Node.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const asset = (/** @type {string} */ path) =>
  fileURLToPath(new URL(`../../web/widget/assets/${path}`, import.meta.url));

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} [options]
 */
function bundle(entry, options) {
  const entryPoints = [asset(entry)];
  return buildSync({ entryPoints, bundle: true, minify: true, ...options, write: false }).outputFiles[0].text;
}

const licence = readFileSync(asset("vendor/marked.LICENSE"), "utf8").match(/^## Marked$.*?(?=^## )/ms)?.[0];
if (!licence) throw new Error("marked's licence has changed its layout");

process.stdout.write(
  bundle("main.js", {
    format: "iife",
    target: "es2023",
    define: { BUNDLED_STYLES: JSON.stringify(bundle("styles/widget.css")) },
    footer: { js: `/*! Forgium's widget, under Apache-2.0. It includes:\n\n${licence}*/` },
  }),
);
