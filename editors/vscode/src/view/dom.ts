import type { Location } from "vscode-languageclient";
import type { ViewRequest } from "./messages";

export type Child = Node | string | false | undefined;

const host = acquireVsCodeApi();

export function send(request: ViewRequest): void {
  host.postMessage(request);
}

/** Strings become text nodes, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children.filter((child): child is Node | string => Boolean(child)));
  return created;
}

export function button(text: string, request: ViewRequest): HTMLElement {
  const created = element("button", "link", text);
  created.addEventListener("click", () => send(request));
  return created;
}

export function sourceLink(text: string, location: Location | null): HTMLElement {
  return location ? button(text, { kind: "reveal", location }) : element("span", "", text);
}
