// What cl-lsp adds to LSP. docs/editors.md describes it, and cl_lsp/server/features/budgets answers it.
import type { Location } from "vscode-languageclient";

export const REPORT = "cl-lsp/report";
export const DEVICES = "cl-lsp/devices";
export const DETECT_DEVICES = "cl-lsp/detectDevices";
export const ANALYSED = "cl-lsp/analysed";

export interface Report {
  kernels: Kernel[];
}

export interface Kernel {
  name: string;
  /** Tells a template's instances apart; otherwise empty. */
  instance: string;
  detail: string;
  location: Location;
  /** Where its definition starts; null if that is in an included file. */
  line: number | null;
  lastLine: number | null;
  notes: string[];
  meters: Meter[];
  records: RecordLayout[];
  compiled: Compiled[];
}

/** What a vendor's compiler makes of a kernel. */
export interface Compiled {
  device: string;
  deviceName: string;
  summary: string;
  notes: string[];
  /** The text has changed since. */
  stale: boolean;
  plot: Plot | null;
}

/** Occupancies are shares from 0 to 1. A step holds up to its count of registers. */
export interface Plot {
  steps: { registers: number; occupancy: number }[];
  registers: number;
  occupancy: number;
  range: [number, number];
}

/** One resource, such as local memory, with a reading for each device. */
export interface Meter {
  id: string;
  label: string;
  readings: Reading[];
  tightest: number;
}

export interface Reading {
  device: string;
  deviceName: string;
  used: number | null;
  atLeast: boolean;
  limit: number | null;
  status: "fits" | "over" | "refused" | "unknown";
  summary: string;
  parts: Part[];
}

export interface RecordLayout {
  name: string;
  summary: string;
  bytes: number;
  overlapping: boolean;
  location: Location | null;
  parts: Part[];
}

/** An argument, a variable, a field, or the padding between them. */
export interface Part {
  name: string;
  detail: string;
  bytes: number | null;
  padding: boolean;
  location: Location | null;
}

export interface Device {
  id: string;
  name: string;
  summary: string;
}

export interface Devices {
  active: string[];
  /** Those that cl-lsp.toml names for the file. The editor's settings may override them. */
  project: string[];
  devices: Device[];
}
