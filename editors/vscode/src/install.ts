// Installs the wheel that the extension carries into an environment of the extension's own.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { showFailure } from "./messages";
import { environmentProgram, onPath, type RunOptions, run } from "./programs";
import { activeEnvironment } from "./python";

const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 11))";

let installing: Thenable<boolean> | undefined;

/** Whether it succeeded. A second call while one runs joins it. */
export async function installServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<boolean> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Installing cl-lsp", cancellable: true };
  installing ??= vscode.window.withProgress(options, async (_, cancellation) => {
    const abort = new AbortController();
    cancellation.onCancellationRequested(() => abort.abort());
    try {
      await install(context, { signal: abort.signal, onOutput: (text) => log.info(text.trimEnd()) });
      return true;
    } catch (error) {
      if (!abort.signal.aborted) {
        void showFailure("cl-lsp could not be installed", error);
      }
      return false;
    }
  });
  const succeeded = await installing;
  installing = undefined;
  return succeeded;
}

/** Only an installation that finished, and of the very wheel that the extension now carries. */
export function installedServer(context: vscode.ExtensionContext): string | undefined {
  return fs.existsSync(receipt(context)) ? environmentProgram(environment(context), "cl-lsp") : undefined;
}

async function install(context: vscode.ExtensionContext, options: RunOptions): Promise<void> {
  const prefix = environment(context);
  await run(await findPython(), ["-I", "-m", "venv", "--clear", prefix], options).catch((error: Error) => {
    throw new Error(`Python made no environment (${error.message}). Debian and Ubuntu need the package python3-venv`);
  });
  const pip = ["-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
  await run(environmentProgram(prefix, "python"), [...pip, wheel(context)], options);
  fs.writeFileSync(receipt(context), "");
}

async function findPython(): Promise<string> {
  for (const python of [(await activeEnvironment()).interpreter, ...PYTHON_NAMES.map(onPath)]) {
    if (python && (await isRecent(python))) {
      return python;
    }
  }
  throw new Error("there is no Python 3.11 or later on PATH. Install one, then try again");
}

function isRecent(python: string): Promise<boolean> {
  return run(python, ["-I", "-c", VERSION_CHECK]).then(
    () => true,
    () => false,
  );
}

function environment(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, "environment");
}

function receipt(context: vscode.ExtensionContext): string {
  const contents = fs.readFileSync(wheel(context));
  return path.join(environment(context), `installed-${createHash("sha256").update(contents).digest("hex")}`);
}

function wheel(context: vscode.ExtensionContext): string {
  return context.asAbsolutePath(`dist/server/cl_lsp-${context.extension.packageJSON.version}-py3-none-any.whl`);
}
