import * as vscode from "vscode";

type Choice = [title: string, command: string, ...args: unknown[]];

const SHOW_LOG: Choice = ["Show Log", "cl-lsp.showLog"];
const INSTALL: Choice = ["Install", "cl-lsp.installServer"];
const SET_PATH: Choice = ["Set Path", "workbench.action.openSettings", "cl-lsp.server.path"];

export function offerInstall(): Promise<void> {
  const message =
    "The cl-lsp server was not found. Install the one that comes with this extension? " +
    "It needs Python 3.11 or later, and pip downloads its dependencies.";
  return offer(vscode.window.showWarningMessage, message, [INSTALL, SET_PATH]);
}

export function showStartFailure(message: string): Promise<void> {
  const advice = "Mend that installation, or set cl-lsp.server.path to another.";
  return offer(vscode.window.showErrorMessage, `${message}. ${advice}`, [SET_PATH, SHOW_LOG]);
}

export function showFailure(what: string, error: unknown): Promise<void> {
  return offer(vscode.window.showErrorMessage, `${what}: ${reasonOf(error)}.`, [SHOW_LOG]);
}

export function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
}

async function offer(
  show: (message: string, ...titles: string[]) => Thenable<string | undefined>,
  message: string,
  choices: Choice[],
): Promise<void> {
  // A notification would turn `[text](command:…)` in a path or in a program's output into a link.
  const title = await show(message.replaceAll("](", "] ("), ...choices.map(([title]) => title));
  const [, command, ...args] = choices.find((choice) => choice[0] === title) ?? [];
  if (command) {
    await vscode.commands.executeCommand(command, ...args);
  }
}
