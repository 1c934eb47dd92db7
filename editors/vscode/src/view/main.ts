// The budget view's page. It runs in a webview, and draws whatever state the extension posts.
import type { Kernel, Meter, Reading, RecordLayout } from "../protocol";
import { bar, partsTable } from "./charts";
import { button, type Child, element, send, sourceLink } from "./dom";
import type { ViewState } from "./messages";
import { compiledSection } from "./occupancy";

window.addEventListener("message", ({ data }: MessageEvent<ViewState>) => draw(data));
send({ kind: "ready" });

function draw(state: ViewState): void {
  const controls = () => [...document.querySelectorAll<HTMLElement>("button, select")];
  const focused = controls().indexOf(document.activeElement as HTMLElement);
  const kernel = state.kernels[state.selected];
  const problem = state.problem && element("p", "problem", `The figures could not be updated: ${state.problem}.`);
  const empty = !state.problem && element("p", "muted", "Open a file with a kernel to see its budget.");
  document.body.replaceChildren(element("main", "", problem, ...(kernel ? kernelPage(kernel, state) : [empty])));
  if (document.hasFocus()) {
    controls()[focused]?.focus({ preventScroll: true });
  }
}

function kernelPage(kernel: Kernel, state: ViewState): Child[] {
  // What is over its limit stands above the layouts, which can be long.
  const leading = kernel.meters.filter((meter) => meter.id === "arguments" || isOver(meter));
  const others = kernel.meters.filter((meter) => !leading.includes(meter));
  const unused = others.filter(isUnused);
  return [
    header(kernel, state),
    ...kernel.notes.map((note) => element("p", "muted", note)),
    ...leading.map(meterSection),
    kernel.compiled.length > 0 && compiledSection(kernel.compiled),
    ...kernel.records.map(recordSection),
    ...others.filter((meter) => !isUnused(meter)).map(meterSection),
    unused.length > 0 && element("footer", "", ...unused.map(unusedMeter)),
  ];
}

function header(kernel: Kernel, state: ViewState): HTMLElement {
  const file = decodeURIComponent(kernel.location.uri.split(/[/:]/).at(-1) ?? "");
  const place = sourceLink(`${file}:${kernel.location.range.start.line + 1}`, kernel.location);
  const devices = button("Change devices", { kind: "devices" });
  return element(
    "header",
    "",
    element("div", "title", element("h1", "", kernel.name), state.kernels.length > 1 && kernelChooser(state)),
    element("p", "muted", `${kernel.detail} · `, place, " · ", devices),
  );
}

function kernelChooser({ kernels, selected }: ViewState): HTMLElement {
  const label = ({ name, instance, location, meters }: Kernel) =>
    `${instance || name}, line ${location.range.start.line + 1}${meters.some(isOver) ? " ⚠" : ""}`;
  const chooser = element("select", "", ...kernels.map((kernel) => element("option", "", label(kernel))));
  chooser.ariaLabel = "Kernel";
  chooser.selectedIndex = selected;
  chooser.addEventListener("change", () => send({ kind: "select", index: chooser.selectedIndex }));
  return chooser;
}

function meterSection({ id, label, readings, tightest }: Meter): HTMLElement {
  const { parts = [], deviceName = "" } = readings[tightest] ?? {};
  const sizes = (reading: Reading) => reading.parts.map((part) => part.bytes).join();
  const differ = new Set(readings.map(sizes)).size > 1;
  const table = partsTable(parts, differ ? `As counted on ${deviceName}` : undefined);
  const section = element("section", "", element("h2", "", label), ...readings.map(readingRow), table);
  section.dataset.meter = id;
  return section;
}

function readingRow({ deviceName, summary, status, parts, used, limit }: Reading): HTMLElement {
  const caption = element("div", "caption", element("span", "", deviceName), element("span", "summary", summary));
  return element("div", `reading ${status}`, caption, (limit !== null || parts.length > 0) && bar(parts, used, limit));
}

function recordSection({ name, location, summary, parts, bytes, overlapping }: RecordLayout): HTMLElement {
  const title = element("h2", "", "Layout of ", element("code", "", sourceLink(name, location)));
  const caption = element("div", "caption", title, element("span", "muted", summary));
  return element("section", "record", caption, !overlapping && bar(parts, bytes, null), partsTable(parts));
}

function isOver({ readings }: Meter): boolean {
  return readings.some(({ status }) => status === "over" || status === "refused");
}

function isUnused({ readings }: Meter): boolean {
  return readings.every(({ used, atLeast, parts }) => used === 0 && !atLeast && parts.length === 0);
}

function unusedMeter({ id, label, readings, tightest }: Meter): HTMLElement {
  const summary = element("span", "muted", readings[tightest]?.summary);
  const row = element("div", "caption", element("span", "", label), summary);
  row.dataset.meter = id;
  return row;
}
