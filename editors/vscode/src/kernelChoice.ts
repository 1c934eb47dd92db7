// Which of a report's kernels the budget view shows.
import type { Kernel } from "./protocol";
import type { ViewState } from "./view/messages";

export type Selector = (kernels: Kernel[]) => number;

/** The last kernel that starts at or above the line; the first such, among a template's instances. */
export function kernelAt(line: number, name?: string): Selector {
  return (kernels) => {
    const starts = kernels.map((kernel) => (name && kernel.name !== name ? Infinity : (kernel.line ?? Infinity)));
    return Math.max(0, starts.indexOf(Math.max(...starts.filter((start) => start <= line))));
  };
}

/** Lines move as the user types, so a kernel is known by its name, and failing that by its place in the list. */
export function sameKernel({ kernels: before, selected }: ViewState): Selector {
  return (kernels) => {
    const shown = before[selected];
    const isSame = (kernel?: Kernel) => kernel?.name === shown?.name && kernel?.instance === shown?.instance;
    const index = isSame(kernels[selected]) ? selected : kernels.findIndex(isSame);
    return index >= 0 ? index : Math.max(0, Math.min(selected, kernels.length - 1));
  };
}

/** The kernel that holds the line. The one that is shown stays if it does too, or if none does. */
export function kernelAround(line: number, state: ViewState): Selector {
  const isAround = (kernel?: Kernel) => (kernel?.line ?? Infinity) <= line && line <= (kernel?.lastLine ?? -1);
  return (kernels) => {
    const shown = sameKernel(state)(kernels);
    return isAround(kernels[shown]) || !kernels.some(isAround) ? shown : kernels.findIndex(isAround);
  };
}
