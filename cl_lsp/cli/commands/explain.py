"""`cl-lsp explain`."""

import sys
from argparse import Namespace

from cl_lsp.analysis.rules import all_rules, page
from cl_lsp.cli import status, terminal
from cl_lsp.cli.rules_page import summary
from cl_lsp.project.config.problem import unknown_name


def run(options: Namespace) -> int:
    if options.code is None:
        _list_rules()
        return status.CLEAN
    code = options.code.strip("[]").lower()  # as the text of a finding shows it
    if code not in all_rules():
        raise status.CommandError(unknown_name("rule", options.code, all_rules()))
    text = f"# {code}\n\n{page(code)}"
    if sys.stdout.isatty():
        from rich.markdown import Markdown

        terminal.show(Markdown(text.replace("```opencl", "```c"), code_theme="ansi_dark"), widest=120)
    else:
        print(text)
    return status.CLEAN


def _list_rules() -> None:
    table = terminal.table("Code", "Finds")
    table.columns[0].no_wrap = True
    for code in sorted(all_rules()):
        table.add_row(code, summary(code))
    terminal.show(table)
