// The environment that is selected in Microsoft's Python extension, where that is installed.
import { PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";

export interface PythonEnvironment {
  prefix?: string;
  interpreter?: string;
}

export async function activeEnvironment(): Promise<PythonEnvironment> {
  const environments = await environmentsApi();
  const selected = environments?.getActiveEnvironmentPath(vscode.workspace.workspaceFolders?.[0]);
  const resolved = selected && (await environments?.resolveEnvironment(selected).catch(() => undefined));
  return { prefix: resolved?.executable.sysPrefix, interpreter: resolved?.executable.uri?.fsPath };
}

export async function onEnvironmentChange(listener: () => void): Promise<vscode.Disposable | undefined> {
  return (await environmentsApi())?.onDidChangeActiveEnvironmentPath(listener);
}

async function environmentsApi(): Promise<PythonExtension["environments"] | undefined> {
  // The selection may be an environment inside the workspace.
  if (!vscode.workspace.isTrusted) {
    return undefined;
  }
  return (await PythonExtension.api().catch(() => undefined))?.environments;
}
