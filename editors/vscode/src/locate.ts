import * as path from "node:path";
import * as vscode from "vscode";
import { installedServer } from "./install";
import { environmentProgram, expandHome, isExecutable, onPath } from "./programs";
import { activeEnvironment } from "./python";
import { SECTION } from "./settings";

export interface Server {
  command: string;
  origin: string;
}

/** A setting is final, even a wrong one: quietly running another server would hide the mistake. */
export async function locateServer(context: vscode.ExtensionContext): Promise<Server | undefined> {
  const configured = configuredCommand();
  if (configured) {
    return { command: configured, origin: "the setting cl-lsp.server.path" };
  }
  const { prefix } = await activeEnvironment();
  const candidates = [
    { command: prefix && environmentProgram(prefix, "cl-lsp"), origin: "the active Python environment" },
    { command: onPath("cl-lsp"), origin: "PATH" },
    { command: installedServer(context), origin: "the extension's own environment" },
  ];
  return candidates.find((server): server is Server => Boolean(server.command && isExecutable(server.command)));
}

function configuredCommand(): string | undefined {
  // `restrictedConfigurations` in package.json says the same, but takes effect only once VS Code has read it.
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const value = vscode.workspace.isTrusted
    ? configuration.get("server.path")
    : configuration.inspect("server.path")?.globalValue;
  const setting = expandHome(String(value ?? "").trim());
  if (!setting || path.isAbsolute(setting)) {
    return setting;
  }
  if (path.basename(setting) === setting) {
    return onPath(setting) ?? setting;
  }
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder && path.resolve(folder.uri.fsPath, setting.replace(/^\$\{workspaceFolder\}/, "."));
}
