// The server's life: finding it, starting it, telling it the settings, and saying why it is not running.
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State, type StaticFeature } from "vscode-languageclient/node";
import { concernsKernels, SELECTOR } from "./documents";
import { locateServer, type Server } from "./locate";
import { offerInstall, reasonOf, showStartFailure } from "./messages";
import { isExecutable, NEUTRAL_FOLDER, run } from "./programs";
import { ANALYSED } from "./protocol";
import { onEnvironmentChange } from "./python";
import { compilerVariables, SECTION, serverSettings } from "./settings";

export type Status = "starting" | "running" | "missing" | "failed";

const VERSION_TIMEOUT_MS = 30_000;

const REPORT_VIEW: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...(capabilities.experimental as object), clLspReportView: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

/** The library reports the end of a start that hangs as two errors, even if a restart has asked for that end. */
class Client extends LanguageClient {
  private isDisposed = false;

  override dispose(timeout?: number): Promise<void> {
    this.isDisposed = true;
    return super.dispose(timeout);
  }

  override error(message: string, data?: unknown, showNotification?: boolean | "force"): void {
    super.error(message, data, !this.isDisposed && (showNotification ?? true));
  }
}

export class Connection {
  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly analysed = new vscode.EventEmitter<string>();
  readonly onStatusChange = this.statusChanged.event;
  /** Fires with a document's URI when its figures may have changed. */
  readonly onAnalysed = this.analysed.event;

  status: Status = "starting";
  private client?: LanguageClient;
  private command?: string;
  private starting: Promise<void> = Promise.resolve();
  private untold?: () => Promise<void>;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    context.subscriptions.push(
      vscode.workspace.onDidChangeConfiguration((change) => this.settingsChanged(change)),
      vscode.workspace.onDidOpenTextDocument(() => this.tellIfRelevant()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => Promise.all([this.followPython(), this.restartIfMoved()])),
    );
    void this.followPython();
  }

  /** The first stop ends a start that hangs. Restarts queue up, so that two never leave a server behind. */
  restart(): Promise<void> {
    this.starting = Promise.allSettled([this.starting, this.stop()])
      .then(() => this.stop())
      .then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(`The server did not stop cleanly: ${reasonOf(error)}`));
  }

  async request<Result>(method: string, uri?: string): Promise<Result> {
    await this.starting;
    if (!this.client?.isRunning()) {
      throw new Error('the server is not running. Run "cl-lsp: Restart Server" to see why');
    }
    return this.client.sendRequest<Result>(method, uri ? { textDocument: { uri } } : {});
  }

  private async start(): Promise<void> {
    this.setStatus("starting");
    const server = await locateServer(this.context);
    this.command = server?.command;
    if (!server) {
      this.log.warn("No server in the setting cl-lsp.server.path, the active Python environment or PATH.");
      return this.setStatus("missing", offerInstall);
    }
    let client: LanguageClient | undefined;
    try {
      this.log.info(`Starting ${server.command}, from ${server.origin}.`);
      await checkRuns(server);
      client = this.client = this.createClient(server);
      await client.start();
    } catch (error) {
      if (client !== this.client) {
        return; // a restart has ended it
      }
      const message = `cl-lsp could not start ${server.command}, from ${server.origin}: ${reasonOf(error)}`;
      this.log.error(message);
      this.setStatus("failed", () => showStartFailure(message));
    }
  }

  private createClient({ command }: Server): LanguageClient {
    const client = new Client(
      SECTION,
      "cl-lsp",
      { command, args: ["serve"], options: { cwd: NEUTRAL_FOLDER, env: { ...process.env, ...compilerVariables() } } },
      {
        documentSelector: SELECTOR,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: serverSettings,
        initializationFailedHandler: () => false, // `start` tells the user, unless a restart has caused it
        middleware: {
          workspace: {
            configuration: ({ items }) => items.map((item) => (item.section === SECTION ? serverSettings() : null)),
          },
        },
      },
    );
    client.registerFeature(REPORT_VIEW);
    client.onNotification(ANALYSED, ({ uri }: { uri: string }) => this.analysed.fire(uri));
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        this.setStatus(newState === State.Running ? "running" : newState === State.Starting ? "starting" : "failed");
      }
    });
    return client;
  }

  private async settingsChanged(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (["server.path", "compilers"].some((key) => change.affectsConfiguration(`${SECTION}.${key}`))) {
      await this.restart();
    } else if (change.affectsConfiguration(SECTION)) {
      await this.starting;
      if (this.client?.isRunning()) {
        const settings = { [SECTION]: serverSettings() };
        await this.client.sendNotification("workspace/didChangeConfiguration", { settings });
      }
    }
  }

  private async followPython(): Promise<void> {
    const subscription = await onEnvironmentChange(() => this.restartIfMoved());
    if (subscription) {
      this.context.subscriptions.push(subscription);
    }
  }

  private async restartIfMoved(): Promise<void> {
    await this.starting;
    if ((await locateServer(this.context))?.command !== this.command) {
      await this.restart();
    }
  }

  private setStatus(status: Status, tell?: () => Promise<void>): void {
    this.status = status;
    this.untold = tell;
    this.statusChanged.fire();
    this.tellIfRelevant();
  }

  /** Someone who only opened a Python script is not told of a problem until a kernel comes up. */
  private tellIfRelevant(): void {
    if (this.untold && vscode.workspace.textDocuments.some(concernsKernels)) {
      void this.untold();
      this.untold = undefined;
    }
  }
}

/** The language client would only say that the connection closed; this gets the program's own words. */
async function checkRuns({ command }: Server): Promise<void> {
  if (!isExecutable(command)) {
    throw new Error("there is no such executable file");
  }
  const signal = AbortSignal.timeout(VERSION_TIMEOUT_MS);
  await run(command, ["--version"], { signal }).catch((error) => {
    throw signal.aborted ? new Error("it does not answer --version") : error;
  });
}
