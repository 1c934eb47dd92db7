// The extension's side of the budget view: which kernel it shows, and keeping its figures current.
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Connection } from "./connection";
import { currentEditor, isInTab, isServed } from "./documents";
import { kernelAround, kernelAt, type Selector, sameKernel } from "./kernelChoice";
import { reasonOf } from "./messages";
import { REPORT, type Report } from "./protocol";
import type { ViewRequest, ViewState } from "./view/messages";

const VIEW_TYPE = "cl-lsp.budget";
const CURSOR_REST_MS = 100;
const NO_FILE: ViewState = { kernels: [], selected: 0 };

export class BudgetPanel implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[];
  private panel?: vscode.WebviewPanel;
  private uri?: string;
  private state = NO_FILE;
  private wanted?: Selector;
  private refreshes = 0;
  /** The file and line of the cursor when the kernel was last chosen. */
  private followed = "";
  private following?: NodeJS.Timeout;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Connection,
  ) {
    this.subscriptions = [
      server.onAnalysed((uri) => this.panel && uri === this.uri && this.refresh()),
      server.onStatusChange(() => this.followSoon()),
      vscode.window.onDidChangeActiveTextEditor(() => this.followSoon()),
      vscode.window.onDidChangeTextEditorSelection(
        ({ textEditor }) => isServed(textEditor.document) && this.followSoon(),
      ),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length && this.followSoon()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel) => {
          this.adopt(panel);
          this.followSoon();
        },
      }),
    ];
  }

  /** The panel stays, so that VS Code brings it back after a reload. */
  dispose(): void {
    clearTimeout(this.following);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** The code lens passes all three; from the command palette, the cursor decides. */
  async show(uri?: string, line?: number, name?: string): Promise<void> {
    const editor = currentEditor();
    const source = uri ?? editor?.document.uri.toString();
    if (!source) {
      return void vscode.window.showInformationMessage("Open a file with an OpenCL or SYCL kernel first.");
    }
    clearTimeout(this.following);
    await this.turnTo(source, kernelAt(line ?? editor?.selection.active.line ?? 0, name));
    if (!this.panel) {
      const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Kernel Budget", where));
    }
    this.panel?.reveal(undefined, true);
  }

  private followSoon(): void {
    clearTimeout(this.following);
    this.following = this.panel && setTimeout(() => this.follow(), CURSOR_REST_MS);
  }

  /** Shows the kernel at the cursor. Outside any kernel the last one stays, for as long as its file has a tab. */
  private async follow(): Promise<void> {
    const editor = currentEditor();
    const uri = editor?.document.uri.toString();
    const line = editor?.selection.active.line ?? 0;
    const hasTab = this.uri !== undefined && isInTab(this.uri);
    if (uri && uri === this.uri) {
      // Only a move of the cursor may undo a choice that was made in the view.
      const isMove = this.followed !== `${uri}:${line}`;
      await this.turnTo(uri, isMove ? kernelAround(line, this.state) : this.wanted);
    } else if (uri && (!hasTab || (await this.hasKernels(uri)))) {
      if (editor === currentEditor()) {
        await this.turnTo(uri, kernelAt(line));
      }
    } else if (!hasTab) {
      await this.turnTo(undefined);
    }
  }

  private async hasKernels(uri: string): Promise<boolean> {
    const report = await this.server.request<Report>(REPORT, uri).catch(() => undefined);
    return Boolean(report?.kernels.some((kernel) => kernel.line !== null));
  }

  private turnTo(uri: string | undefined, wanted?: Selector): Promise<void> {
    if (uri !== this.uri) {
      this.uri = uri;
      this.state = NO_FILE;
    }
    this.wanted = wanted;
    this.followed = `${uri}:${currentEditor()?.selection.active.line}`;
    return this.refresh();
  }

  private async refresh(): Promise<void> {
    const refresh = ++this.refreshes;
    const outcome = this.uri && (await this.server.request<Report>(REPORT, this.uri).catch(reasonOf));
    if (refresh !== this.refreshes) {
      return;
    }
    if (typeof outcome === "string") {
      this.state = { ...this.state, problem: outcome };
    } else if (outcome) {
      const selected = (this.wanted ?? sameKernel(this.state))(outcome.kernels);
      this.state = { kernels: outcome.kernels, selected };
      this.wanted = undefined;
    }
    this.draw();
  }

  private draw(): void {
    void this.panel?.webview.postMessage(this.state);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const folder = vscode.Uri.joinPath(this.extensionUri, "dist", "view");
    this.panel?.dispose();
    this.panel = panel;
    panel.webview.options = { enableScripts: true, localResourceRoots: [folder] };
    panel.webview.html = page(panel.webview, folder);
    panel.webview.onDidReceiveMessage((request: ViewRequest) => this.answer(request));
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
  }

  private async answer(request: ViewRequest): Promise<void> {
    switch (request.kind) {
      case "ready":
        return this.draw();
      case "select":
        this.state = { ...this.state, selected: request.index };
        return this.draw();
      case "reveal":
        return reveal(request.location);
      case "devices":
        return vscode.commands.executeCommand("cl-lsp.selectDevices");
    }
  }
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
