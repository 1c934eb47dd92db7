"""Putting one of the helper classes into the user's file."""

from collections.abc import Iterator
from importlib import resources
from pathlib import PurePath

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.scopes import project_paths
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.base.lexer import Directive, branches_at, directives, includes
from cl_lsp.base.lines import line_end, newline_of

NAMESPACE = "cl_lsp"


def definition_of(helper: str, used_at: Span, context: FixContext) -> Iterator[Edit]:
    """Yields nothing if the file has it already, or the user has moved it to a header."""
    path, text = used_at.path, context.text(used_at.path)
    around = branches_at(text, used_at.start)
    earlier = [line for line in directives(text) if line.end < used_at.start]
    guard = f"{NAMESPACE}_{helper}".upper()
    guards = (line for line in earlier if line.name == "if" and guard in line.rest)
    if any(_is_within(branches_at(text, line.start), around) for line in guards):
        return
    if _is_included(guard, used_at, context):
        return
    source = resources.files(__package__).joinpath(f"{helper}.hpp").read_text(encoding="utf-8")
    source = source.replace("\n", newline_of(text))
    position = _after_includes(earlier, around, context.code(path), text)
    if position is None:
        yield Edit(Span(path, 0, 0), source + newline_of(text))
    else:
        yield Edit(Span(path, position, position), 2 * newline_of(text) + source.rstrip())


def _is_included(guard: str, used_at: Span, context: FixContext) -> bool:
    """Whether a header that the file includes before this place, at any depth, defines the guard."""
    names = {line.header for line in includes(context.text(used_at.path)) if line.end < used_at.start}
    paths = context.syntax(project_paths) or ()
    holders = [path for path in paths if path != used_at.path and f"#define {guard}" in context.text(path)]
    routes = (path for holder in holders for path in (holder, *context.includers(holder)) if path in paths)
    return any(PurePath(path).match(name.lstrip("./")) for path in routes for name in names if name)


def _after_includes(earlier: list[Directive], around: list[Directive], code: str, text: str) -> int | None:
    """Returns the end of the first line from the last `#include` on that is in no namespace and in no other branch."""
    outside = [line for line in earlier if code.count("{", 0, line.start) == code.count("}", 0, line.start)]
    last = max((line.start for line in outside if line.name == "include" or line.is_guard), default=None)
    if last is None:
        return next((line_end(text, line.end) for line in outside if line.name == "pragma" and line.is_leading), None)
    ends = (line_end(text, line.end) for line in outside if line.start >= last)
    return next((end for end in ends if _is_within(branches_at(text, end + 1), around)), None)


def _is_within(branches: list[Directive], around: list[Directive]) -> bool:
    return {branch.start for branch in branches} <= {branch.start for branch in around}
