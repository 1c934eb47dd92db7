import * as vscode from "vscode";
import manifest from "../package.json";

export const SECTION = "cl-lsp";

// The settings with a second dot, such as `cl-lsp.server.path`, are the extension's own.
const SERVER_KEYS = Object.keys(manifest.contributes.configuration.properties)
  .map((name) => name.slice(SECTION.length + 1))
  .filter((key) => !key.includes("."));

/** Only what the user set: a default sent from here would override cl-lsp.toml. */
export function serverSettings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const isSet = (key: string) => {
    const levels = configuration.inspect(key);
    return (levels?.workspaceValue ?? levels?.globalValue ?? null) !== null;
  };
  return Object.fromEntries(SERVER_KEYS.filter(isSet).map((key) => [key, configuration.get(key)]));
}

/** From the user's own settings only, since the server runs what these name. */
export function compilerVariables(): Record<string, string> {
  const configuration = vscode.workspace.getConfiguration(`${SECTION}.compilers`);
  const paths = Object.entries(configuration.inspect<Record<string, string>>("paths")?.globalValue ?? {});
  const variables = paths.map(([name, path]) => [`CL_LSP_${name.toUpperCase()}`, path]);
  return Object.fromEntries(configuration.get("enabled") ? variables : [["CL_LSP_COMPILE", "off"]]);
}

/** The value at the level that `saveSetting` writes to. */
export function savedSetting<Value>(key: string): Value | undefined {
  const levels = vscode.workspace.getConfiguration(SECTION).inspect<Value>(key);
  return hasWorkspace() ? levels?.workspaceValue : levels?.globalValue;
}

export async function saveSetting(key: string, value: unknown): Promise<void> {
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await vscode.workspace.getConfiguration(SECTION).update(key, value, hasWorkspace() ? Workspace : Global);
}

function hasWorkspace(): boolean {
  return Boolean(vscode.workspace.workspaceFolders?.length);
}
