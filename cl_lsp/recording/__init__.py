"""`cl-lsp record`: running a program, and saving what it builds and launches. `project/record.py` reads the result."""
