"""Takes barriers out of real kernels, one at a time, and counts the races that cl-lsp then finds."""
