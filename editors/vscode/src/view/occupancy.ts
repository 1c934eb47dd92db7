// A compiler's figures for one device, with a plot of occupancy over registers.
import type { Compiled, Plot } from "../protocol";
import { element } from "./dom";

export function compiledSection(entries: Compiled[]): HTMLElement {
  const section = element("section", "", element("h2", "", "Registers and occupancy"), ...entries.map(deviceRows));
  section.dataset.meter = "compiled";
  return section;
}

function deviceRows({ deviceName, summary, notes, stale, plot }: Compiled): HTMLElement {
  const figures = element("span", "summary", stale ? `${summary} (out of date)` : summary);
  return element(
    "div",
    stale ? "reading compiled stale" : "reading compiled",
    element("div", "caption", element("span", "", deviceName), figures),
    plot !== null && staircase(plot),
    element("p", "muted", notes.join(" ")),
  );
}

/** Each step is as wide as the registers that it spans, and as high as the occupancy that they allow. */
function staircase({ steps, registers, occupancy, range: [low, high] }: Plot): HTMLElement {
  const most = steps.at(-1)?.registers ?? 1;
  const columns = steps.map((step, index) => {
    const first = (steps[index - 1]?.registers ?? 0) + 1;
    const column = element("div", first <= registers && registers <= step.registers ? "step current" : "step");
    column.style.flexGrow = String(step.registers - first + 1);
    column.style.height = percent(step.occupancy);
    column.title = `${first} to ${step.registers} registers: ${Math.round(100 * step.occupancy)}%`;
    return column;
  });
  const [mark, doubt] = [element("div", "mark"), element("div", "doubt")];
  mark.style.left = doubt.style.left = percent(Math.min(1, registers / most));
  mark.style.bottom = percent(occupancy);
  doubt.style.bottom = percent(low);
  doubt.style.height = percent(high - low);
  const label = (text: string) => element("span", "", text);
  const plot = element(
    "div",
    "plot muted",
    element("div", "y-axis", label("100%"), label("0%")),
    element("div", "steps", ...columns, doubt, mark),
    element("div", "x-axis", label("0"), label("registers"), label(String(most))),
  );
  plot.ariaHidden = "true"; // the text says the same
  return plot;
}

function percent(share: number): string {
  return `${100 * share}%`;
}
