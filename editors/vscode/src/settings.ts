import * as vscode from "vscode";
import manifest from "../package.json";
import type { Devices } from "./protocol";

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
    const value = levels?.workspaceValue ?? levels?.globalValue ?? null;
    return key === "devices" ? Boolean((value as string[] | null)?.length) : value !== null;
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

/** Saves the devices for the workspace, or for the user where there is none. With no ids, the project's apply. */
export async function saveDevices(ids: string[]): Promise<void> {
  const { Workspace, Global } = vscode.ConfigurationTarget;
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const target = vscode.workspace.workspaceFolders?.length ? Workspace : Global;
  // An empty list in the workspace hides the user's own, which other workspaces still need.
  const hidesUsers = target === Workspace && configuration.inspect("devices")?.globalValue !== undefined;
  await configuration.update("devices", ids.length || hidesUsers ? ids : undefined, target);
}

export function setsDevices(): boolean {
  return "devices" in serverSettings();
}

/** Whether the editor's settings replace devices that the project names. */
export function overridesProject({ active, project }: Devices): boolean {
  return setsDevices() && project.length > 0 && !sameIds(active, project);
}

export function sameIds(left: string[], right: string[]): boolean {
  return left.length === right.length && left.every((id) => right.includes(id));
}
