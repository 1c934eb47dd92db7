"""The names that a host supplies with values that are only known at run time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cl_lsp.analysis.frontend.embedded.strings import names_in_other_strings
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import undeclared_name
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Finding, Related, Span
from cl_lsp.analysis.model.usage import run_time_macros
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import code_only
from cl_lsp.base.shortening import first_few
from cl_lsp.project.file_kinds import suffix

_NAMES_SHOWN = 5


def names_left_to_host(program: Program, undeclared: Iterable[str]) -> dict[str, Span | None]:
    """Returns the host's options of unknown value, and the undeclared names that the strings beside a kernel's hold."""
    names: dict[str, Span | None] = {}
    if program.embedded and (sought := list(undeclared)):
        host = program.sources.text(program.path) or ""
        others = names_in_other_strings(host, program.text, is_python=suffix(program.path) == ".py")
        names = dict.fromkeys(name for name in sought if name in others)
    return names | run_time_macros(program.settings.host_options)


def run_time_notes(program: Program, state: ReadState) -> Iterator[Finding]:
    """Yields one note if the program uses such names."""
    names = names_left_to_host(program, filter(None, map(undeclared_name, state.diagnostics)))
    if not names:
        return
    pattern, own = re.compile(rf"\b(?:{'|'.join(names)})\b"), code_only(program.text)
    texts = (own, *(code_only(program.text_of(path)) for path in sorted(state.headers)))
    used = list(dict.fromkeys(name for text in texts for name in pattern.findall(text)))
    if not used:
        return
    listed = first_few([f"'{name}'" for name in used], _NAMES_SHOWN)
    message = (
        f"the host works out {listed} at run time, so the code that depends on that is not checked with its values. "
        "Put typical ones under `defines` in cl-lsp.toml, or run the program once under `cl-lsp record`."
    )
    first = pattern.search(own) or re.search(r"\S+", own)
    note = not_checked(Span(program.path, *(first.span() if first else (0, 0))), "run-time defines", message)
    related = tuple(Related(span, f"'{name}' is given here") for name in used[:_NAMES_SHOWN] if (span := names[name]))
    yield replace(note, related=related, names=tuple(used))
