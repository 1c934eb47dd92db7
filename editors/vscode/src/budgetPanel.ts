// The extension's side of the budget view: which kernel it shows, and keeping its figures current.
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Connection } from "./connection";
import { currentEditor } from "./documents";
import { reasonOf } from "./messages";
import { type Kernel, REPORT, type Report } from "./protocol";
import type { ViewRequest, ViewState } from "./view/messages";

type Selector = (kernels: Kernel[]) => number;

export class BudgetPanel implements vscode.Disposable {
  private readonly subscription: vscode.Disposable;
  private panel?: vscode.WebviewPanel;
  private uri = "";
  private state: ViewState = { kernels: [], selected: 0 };
  private wanted?: Selector;
  private refreshes = 0;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Connection,
  ) {
    this.subscription = server.onAnalysed((uri) => this.panel && uri === this.uri && this.refresh());
  }

  dispose(): void {
    this.subscription.dispose();
    this.panel?.dispose();
  }

  /** The code lens passes all three; from the command palette, the cursor decides. */
  async show(uri?: string, line?: number, name?: string): Promise<void> {
    const editor = currentEditor();
    const source = uri ?? editor?.document.uri.toString();
    if (!source) {
      return void vscode.window.showInformationMessage("Open a file with an OpenCL or SYCL kernel first.");
    }
    if (source !== this.uri) {
      this.uri = source;
      this.state = { kernels: [], selected: 0 };
    }
    this.wanted = kernelAt(line ?? editor?.selection.active.line ?? 0, name);
    await this.refresh();
    this.panel ??= this.createPanel();
    this.panel.reveal(undefined, true);
  }

  private async refresh(): Promise<void> {
    const refresh = ++this.refreshes;
    const outcome = await this.server.request<Report>(REPORT, this.uri).catch(reasonOf);
    if (refresh !== this.refreshes) {
      return;
    }
    if (typeof outcome === "string") {
      this.state.problem = outcome;
    } else {
      const selected = (this.wanted ?? sameKernel(this.state))(outcome.kernels);
      this.state = { kernels: outcome.kernels, selected };
      this.wanted = undefined;
    }
    this.draw();
  }

  private draw(): void {
    void this.panel?.webview.postMessage(this.state);
  }

  private createPanel(): vscode.WebviewPanel {
    const folder = vscode.Uri.joinPath(this.extensionUri, "dist", "view");
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [folder] };
    const panel = vscode.window.createWebviewPanel("cl-lsp.budget", "Kernel Budget", where, options);
    panel.webview.html = page(panel.webview, folder);
    panel.webview.onDidReceiveMessage((request: ViewRequest) => this.answer(request));
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return panel;
  }

  private async answer(request: ViewRequest): Promise<void> {
    switch (request.kind) {
      case "ready":
        return this.draw();
      case "select":
        this.state.selected = request.index;
        return this.draw();
      case "reveal":
        return reveal(request.location);
      case "devices":
        return vscode.commands.executeCommand("cl-lsp.selectDevices");
    }
  }
}

/** The last kernel that starts at or above the line; the first such, among a template's instances. */
function kernelAt(line: number, name?: string): Selector {
  return (kernels) => {
    const starts = kernels.map((kernel) => (name && kernel.name !== name ? Infinity : (kernel.line ?? Infinity)));
    return Math.max(0, starts.indexOf(Math.max(...starts.filter((start) => start <= line))));
  };
}

/** Lines move as the user types, so a kernel is known by its name, and failing that by its place in the list. */
function sameKernel({ kernels: before, selected }: ViewState): Selector {
  return (kernels) => {
    const shown = before[selected];
    const isSame = (kernel?: Kernel) => kernel?.name === shown?.name && kernel?.instance === shown?.instance;
    const index = isSame(kernels[selected]) ? selected : kernels.findIndex(isSame);
    return index >= 0 ? index : Math.max(0, Math.min(selected, kernels.length - 1));
  };
}

async function reveal({ uri, range: { start, end } }: Location): Promise<void> {
  const target = vscode.Uri.parse(uri);
  const showing = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === target.toString(),
  );
  const viewColumn = (showing ?? currentEditor())?.viewColumn ?? vscode.ViewColumn.One;
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  await vscode.window.showTextDocument(target, { viewColumn, selection });
}

/** Nothing from the source goes into this markup: the script sets it as text. */
function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset("style.css")}">
</head>
<body><script src="${asset("main.js")}"></script></body>
</html>`;
}
