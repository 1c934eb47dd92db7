// What passes between the budget view and the extension.
import type { Location } from "vscode-languageclient";
import type { Kernel } from "../protocol";

export interface ViewState {
  kernels: Kernel[];
  selected: number;
  /** Why the figures are missing or out of date. */
  problem?: string;
}

export type ViewRequest =
  { kind: "ready" } | { kind: "select"; index: number } | { kind: "reveal"; location: Location } | { kind: "devices" };
