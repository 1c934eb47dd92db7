"""From clang's diagnostics to findings."""
