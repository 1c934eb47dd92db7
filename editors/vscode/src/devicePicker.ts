import * as vscode from "vscode";
import type { Connection } from "./connection";
import { currentEditor } from "./documents";
import { showFailure } from "./messages";
import { DETECT_DEVICES, DEVICES, type Devices } from "./protocol";
import { sameIds, saveDevices, setsDevices } from "./settings";

interface Item extends vscode.QuickPickItem {
  id?: string;
  action?: () => Promise<void>;
}

const TITLE = "Target devices";

export async function selectDevices(server: Connection): Promise<void> {
  try {
    const known = await server.request<Devices>(DEVICES, currentEditor()?.document.uri.toString());
    const chosen = await choose([...actions(server, known), ...deviceItems(known)]);
    const action = chosen?.find((item) => item.action)?.action;
    const ids = chosen?.flatMap((item) => item.id ?? []);
    if (action) {
      await action();
    } else if (ids && !sameIds(ids, known.active)) {
      // A copy of the project's choice would go on overriding it after the project has changed it.
      await saveDevices(sameIds(ids, known.project) ? [] : ids);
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
    await saveDevices(found.devices.map(({ id }) => id));
  } catch (error) {
    void showFailure("cl-lsp could not detect devices", error);
  }
}

function actions(server: Connection, { project }: Devices): Item[] {
  const detect = { label: "$(search) Detect this machine's devices", action: () => detectDevices(server) };
  const reset = {
    label: "$(discard) Use the project's devices",
    detail: project.join(", "),
    action: () => saveDevices([]),
  };
  const separator = { label: "", kind: vscode.QuickPickItemKind.Separator };
  return setsDevices() ? [detect, reset, separator] : [detect, separator];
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
    .sort((left, right) => Number(right.picked) - Number(left.picked));
}

/** Enter takes the devices that the user has ticked, or else the one that was typed. An action ends the choice at once. */
function choose(items: Item[]): Promise<readonly Item[] | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  const before = items.filter((item) => item.picked);
  picker.title = TITLE;
  picker.placeholder = "Type a device's name and press Enter, or tick several";
  picker.canSelectMany = true;
  picker.matchOnDescription = true;
  picker.items = items;
  picker.selectedItems = before;
  return new Promise<readonly Item[] | undefined>((resolve) => {
    picker.onDidChangeValue(() => {
      picker.title = TITLE;
    });
    picker.onDidChangeSelection((selected) => {
      // "Select all" ticks the actions too, without meaning them.
      if (selected.some((item) => item.action) && selected.length < items.length - 1) {
        resolve(selected);
      }
    });
    picker.onDidAccept(() => {
      const ticked = picker.selectedItems.filter((item) => item.id);
      const isUntouched = ticked.length === before.length && ticked.every((item) => item.picked);
      if (!isUntouched || !picker.value.trim()) {
        return resolve(ticked);
      }
      const typed = picker.activeItems.length ? picker.activeItems : matching(items, picker.value);
      if (typed.length === 1) {
        return resolve(typed);
      }
      picker.title = `${TITLE}: ${typed.length ? "several have that name, so tick or type more" : "none has that name"}`;
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/** The item with exactly that name or id, or else those that hold each word. */
function matching(items: Item[], typed: string): Item[] {
  const wanted = typed.trim().toLowerCase();
  const names = (item: Item) => [item.label.toLowerCase(), item.id?.toLowerCase() ?? ""];
  const exact = items.filter((item) => names(item).includes(wanted));
  const holdsWords = (item: Item) => wanted.split(/\s+/).every((word) => names(item).join(" ").includes(word));
  return exact.length ? exact : items.filter(holdsWords);
}
