"""The manual's page on rules, from the rules' own texts: `python -m cl_lsp.cli.rules_page > docs/rules.md`."""

import re

from cl_lsp.analysis.rules import all_rules, page

_INTRODUCTION = """# Rules

<!-- Made from the rules' docstrings by `python -m cl_lsp.cli.rules_page > docs/rules.md`. -->

`cl-lsp explain CODE` prints any of these pages. `[rules]` in the [configuration](configuration.md) sets a rule's
severity or turns it off, and `// cl-lsp: ignore[code]` silences one finding: on its own line, or on the next where the
comment stands alone. Passing a limit is an error where the [device](devices.md) enforces it, and a warning elsewhere.
"""


def rules_page() -> str:
    codes = sorted(all_rules())
    rows = [f"| [`{code}`](#{code}) | {summary(code)} |" for code in codes]
    pages = [f"## {code}\n\n" + re.sub(r"(?m)^## ", "### ", page(code)) for code in codes]
    return "\n\n".join([_INTRODUCTION.rstrip(), "\n".join(["| Code | Finds |", "|---|---|", *rows]), *pages]) + "\n"


def summary(code: str) -> str:
    return " ".join(page(code).partition("\n\n")[0].split())


if __name__ == "__main__":
    print(rules_page(), end="")
