import * as vscode from "vscode";
import type { Connection, Status } from "./connection";
import { concernsKernels, currentEditor } from "./documents";
import { DEVICES, type Devices } from "./protocol";
import { overridesProject } from "./settings";

type Look = [text: string, tooltip: string, command: string];

const NAMED_AT_MOST = 2;

const NOT_RUNNING: Record<Exclude<Status, "running">, Look> = {
  starting: ["$(loading~spin) cl-lsp", "The server is starting", "cl-lsp.showLog"],
  missing: ["$(warning) cl-lsp", "The server was not found. Click to look again", "cl-lsp.restart"],
  failed: ["$(error) cl-lsp", "The server is not running. Click to start it again", "cl-lsp.restart"],
};

/** Shows the devices that the current file is checked against. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("devices", vscode.StatusBarAlignment.Right, 100);
  private readonly subscriptions: vscode.Disposable[];
  private updates = 0;

  constructor(private readonly server: Connection) {
    this.item.name = "cl-lsp Target Devices";
    this.subscriptions = [
      this.item,
      vscode.window.onDidChangeActiveTextEditor(() => this.update()),
      server.onStatusChange(() => this.update()),
      server.onAnalysed((uri) => uri === currentEditor()?.document.uri.toString() && this.update()),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async update(): Promise<void> {
    const update = ++this.updates;
    const document = currentEditor()?.document;
    if (!document || !concernsKernels(document)) {
      return this.item.hide();
    }
    const look = await this.lookFor(document).catch(() => NOT_RUNNING.failed);
    if (update === this.updates) {
      [this.item.text, this.item.tooltip, this.item.command] = look;
      this.item.show();
    }
  }

  private async lookFor(document: vscode.TextDocument): Promise<Look> {
    if (this.server.status !== "running") {
      return NOT_RUNNING[this.server.status];
    }
    const known = await this.server.request<Devices>(DEVICES, document.uri.toString());
    const { active, project, devices } = known;
    const more = active.length > NAMED_AT_MOST ? ` +${active.length - NAMED_AT_MOST}` : "";
    const lines = devices.filter(({ id }) => active.includes(id)).map(({ name, summary }) => `${name}: ${summary}`);
    let text = `$(chip) ${active.slice(0, NAMED_AT_MOST).join(", ")}${more}`;
    if (overridesProject(known)) {
      text += " (override)";
      lines.push(`The setting cl-lsp.devices overrides the project's ${project.join(", ")}`);
    }
    const tooltip = [...lines, "Click to choose the target devices"].join("\n");
    return [text, tooltip, "cl-lsp.selectDevices"];
  }
}
