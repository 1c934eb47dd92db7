import * as vscode from "vscode";
import { BudgetPanel } from "./budgetPanel";
import { Connection } from "./connection";
import { detectDevices, selectDevices } from "./devicePicker";
import { installServer } from "./install";
import { StatusItem } from "./statusItem";

let connection: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("cl-lsp", { log: true });
  const server = new Connection(context, log);
  const budget = new BudgetPanel(context.extensionUri, server);
  const commands = {
    "cl-lsp.showReport": budget.show.bind(budget),
    "cl-lsp.selectDevices": () => selectDevices(server),
    "cl-lsp.detectDevices": () => detectDevices(server),
    "cl-lsp.restart": () => server.restart(),
    "cl-lsp.showLog": () => log.show(),
    "cl-lsp.installServer": async () => (await installServer(context, log)) && server.restart(),
  };
  context.subscriptions.push(
    log,
    budget,
    new StatusItem(server),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
  connection = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await connection?.stop();
}
