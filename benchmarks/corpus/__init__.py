"""Holds cl-lsp's findings and sizes on a pinned corpus of real code to those expected. See docs/architecture.md."""
