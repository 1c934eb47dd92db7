"""Replaces an unknown name with the one that was probably meant.

Before:  out[get_globl_id(0)] = totl;
After:   out[get_global_id(0)] = total;
"""

from collections.abc import Iterator
from difflib import get_close_matches

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix


def respell(finding: Finding, context: FixContext) -> Iterator[Fix]:
    from cl_lsp.analysis.frontend.opencl.diagnostics.guesses import guessed_names

    written = context.code_at(finding.span)
    if finding.origin or not written.isidentifier() or f"'{written}'" not in finding.message:
        return
    if not finding.subject and not finding.message.startswith("no member"):
        return
    guess = (context.syntax(guessed_names) or {}).get(finding.span)
    for name in [guess] if guess else _close_built_ins(finding.subject, context):
        places = [finding.span, *(one.span for one in finding.related if context.code_at(one.span) == written)]
        edits = tuple(Edit(span, name) for span in places if span.path == finding.span.path)
        yield Fix("compiler-fix", f"Replace '{written}' with '{name}'", edits)


def _close_built_ins(name: str, context: FixContext) -> list[str]:
    """Clang declares a built-in only once it is used, so it never proposes one."""
    from cl_lsp.analysis.editing.builtins import Dialect, builtins

    names = [one.name for one in builtins().values() if one.exists_in(Dialect(context.unit.version))]
    return [close for close in get_close_matches(name, names, 1, 0.8) if close != name]


FIXER = Fixer(codes=("compile",), for_finding=respell)
