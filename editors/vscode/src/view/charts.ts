// A stacked bar, and the table that is its legend.
import type { Part } from "../protocol";
import { element, send, sourceLink } from "./dom";

const COLOURS = 6;

/** The full width stands for the limit, or for what is used where that is more. */
export function bar(parts: Part[], used: number | null, limit: number | null): HTMLElement {
  const total = used ?? parts.reduce((sum, part) => sum + (part.bytes ?? 0), 0);
  const scale = Math.max(total, limit ?? 0, 1);
  const segments = coloured(parts).flatMap(([part, colour]) => (part.bytes ? [segment(part, colour)] : []));
  const stack = element("div", segments.length ? "stack" : "stack colour-0", ...segments);
  stack.style.width = `${(100 * total) / scale}%`;
  stack.hidden = total === 0;
  const track = element("div", "bar", stack);
  if (limit !== null && total > limit) {
    const excess = element("div", "excess");
    excess.style.left = `${(100 * limit) / scale}%`;
    track.append(excess);
  }
  track.ariaHidden = "true"; // the caption and the table say the same
  return track;
}

export function partsTable(parts: Part[], caption?: string): HTMLElement | undefined {
  const rows = coloured(parts).map(([part, colour]) =>
    element(
      "tr",
      part.padding ? "muted" : "",
      element("td", "name", element("span", `swatch ${colour}`), sourceLink(part.name, part.location)),
      element("td", "detail muted", part.detail),
      element("td", "bytes", size(part)),
    ),
  );
  return rows.length ? element("table", "", caption && element("caption", "muted", caption), ...rows) : undefined;
}

function segment(part: Part, colour: string): HTMLElement {
  const { location } = part;
  const created = element("div", `segment ${colour}`, !part.padding && element("span", "", part.name));
  created.style.flexGrow = String(part.bytes);
  created.title = `${part.name}: ${size(part)}`;
  if (location) {
    created.classList.add("clickable");
    created.addEventListener("click", () => send({ kind: "reveal", location }));
  }
  return created;
}

/** Padding takes no colour, so that an argument keeps its own on a device that pads differently. */
function coloured(parts: Part[]): [Part, string][] {
  let count = 0;
  return parts.map((part) => [part, part.padding ? "padding" : `colour-${count++ % COLOURS}`]);
}

function size({ bytes }: Part): string {
  return bytes === null ? "unknown" : `${bytes} B`;
}
