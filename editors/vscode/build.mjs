// Builds cl-lsp.vsix: the bundled extension, the budget view, and the server's wheel.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const PYTHON = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");

fs.rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await build({ entryPoints: ["src/view/main.ts", "src/view/style.css"], outdir: "dist/view", bundle: true });
fs.writeFileSync("dist/LICENSES.txt", licences(Object.keys(metafile.inputs)));
execFileSync(PYTHON, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist/server", "../.."], {
  stdio: "inherit",
});
await createVSIX({ packagePath: "cl-lsp.vsix", dependencies: false, allowMissingRepository: true, skipLicense: true });

/** Ours, then that of each package that went into the bundle. */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const texts = ["../..", ...packages].map((folder) => {
    const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const name = packages.has(folder) ? folder.split("node_modules/").at(-1) : "cl-lsp";
    return `${name}\n\n${fs.readFileSync(`${folder}/${file}`, "utf8")}`;
  });
  return texts.join("\n\n");
}
