import * as vscode from "vscode";

export const SELECTOR = ["opencl", "c", "cpp", "python"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

const KERNEL_WORDS = /sycl|opencl|\bCL\/cl|\b__kernel\b|\bclSetKernelArg/i;
const LINES_SEARCHED = 2000;

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

/** Most C, C++ and Python files have nothing to do with kernels, and the extension keeps out of sight there. */
export function concernsKernels(document: vscode.TextDocument): boolean {
  if (!isServed(document)) {
    return false;
  }
  const opening = new vscode.Range(0, 0, LINES_SEARCHED, 0);
  return document.languageId === "opencl" || KERNEL_WORDS.test(document.getText(opening));
}

/** The source that the user is working on, even while the budget view or the log has the focus. */
export function currentEditor(): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor && isServed(editor.document));
}

/** VS Code keeps a document open for a while after its last tab is closed. */
export function isInTab(uri: string): boolean {
  const inputs = vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.input));
  return inputs.some((input) => input instanceof vscode.TabInputText && input.uri.toString() === uri);
}
