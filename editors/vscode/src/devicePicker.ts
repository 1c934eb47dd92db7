import * as vscode from "vscode";
import type { Connection } from "./connection";
import { currentEditor } from "./documents";
import { showFailure } from "./messages";
import { DETECT_DEVICES, DEVICES, type Devices } from "./protocol";
import { savedSetting, saveSetting } from "./settings";

interface Item extends vscode.QuickPickItem {
  id?: string;
  action?: () => Promise<void>;
}

export async function selectDevices(server: Connection): Promise<void> {
  try {
    const known = await server.request<Devices>(DEVICES, currentEditor()?.document.uri.toString());
    const chosen = await choose([...actions(server), ...deviceItems(known)]);
    const action = chosen?.find((item) => item.action)?.action;
    if (action) {
      await action();
    } else if (chosen) {
      await saveSetting("devices", chosen.length ? chosen.map((item) => item.id) : undefined);
    }
  } catch (error) {
    void showFailure("cl-lsp could not set the devices", error);
  }
}

export async function detectDevices(server: Connection): Promise<void> {
  try {
    const progress = { location: vscode.ProgressLocation.Window, title: "Asking the OpenCL drivers" };
    const found = await vscode.window.withProgress(progress, () =>
      server.request<Pick<Devices, "devices">>(DETECT_DEVICES),
    );
    const ids = found.devices.map(({ id }) => id);
    await saveSetting("devices", ids);
  } catch (error) {
    void showFailure("cl-lsp could not detect devices", error);
  }
}

function actions(server: Connection): Item[] {
  const detect = { label: "$(search) Detect this machine's devices", action: () => detectDevices(server) };
  const reset = { label: "$(discard) Use the project's devices", action: () => saveSetting("devices", undefined) };
  const separator = { label: "", kind: vscode.QuickPickItemKind.Separator };
  return savedSetting("devices") ? [detect, reset, separator] : [detect, separator];
}

function deviceItems({ active, devices }: Devices): Item[] {
  return devices
    .map(({ id, name, summary }) => ({
      id,
      label: name,
      description: id,
      detail: summary,
      picked: active.includes(id),
    }))
    .sort((one, other) => Number(other.picked) - Number(one.picked));
}

/** Devices are ticked and then confirmed; an action ends the choice at once. */
function choose(items: Item[]): Promise<readonly Item[] | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = "Target devices";
  picker.placeholder = "Kernels are checked against each device that is ticked";
  picker.canSelectMany = true;
  picker.matchOnDescription = true;
  picker.items = items;
  picker.selectedItems = items.filter((item) => item.picked);
  return new Promise<readonly Item[] | undefined>((resolve) => {
    picker.onDidChangeSelection((selected) => {
      // "Select all" ticks the actions too, without meaning them.
      if (selected.some((item) => item.action) && selected.length < items.length - 1) {
        resolve(selected);
      }
    });
    picker.onDidAccept(() => resolve(picker.selectedItems.filter((item) => item.id)));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
