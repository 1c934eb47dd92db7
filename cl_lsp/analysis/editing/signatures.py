"""The signatures of the call that is being written."""

from typing import NamedTuple

from cl_lsp.analysis.editing.comments import documentation
from cl_lsp.analysis.editing.index import Role, Symbol
from cl_lsp.analysis.editing.resolution import builtin_at, meanings
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.sources import Sources


class Signature(NamedTuple):
    label: str
    parameters: tuple[str, ...]
    description: str

    def takes(self, argument: int) -> bool:
        return argument < len(self.parameters) or any(one.endswith("...") for one in self.parameters)


class Call(NamedTuple):
    signatures: list[Signature]
    argument: int

    @property
    def fitting(self) -> int:
        return next((index for index, one in enumerate(self.signatures) if one.takes(self.argument)), 0)


def call_at(view: View, offset: int, sources: Sources) -> Call | None:
    """The innermost one whose callee is known."""
    code = view.code
    for opening, commas in code.open_brackets(offset):
        name = code.word_before(opening)
        if code.masked[opening] == "{" and not code.masked.endswith((")", ",", "{"), 0, code.before(opening)):
            break
        if code.masked[opening] == "(" and name.isidentifier():
            start = code.before(opening) - len(name)
            if start not in view.declared_at and (signatures := _signatures(view, start, name, sources)):
                return Call(signatures, commas)
    return None


def _signatures(view: View, start: int, name: str, sources: Sources) -> list[Signature]:
    if meant := meanings(view, start, name):
        first = meant[0]
        overloads = [one for one in view.named(name) if (one.role, one.owner) == (first.role, first.owner)]
        others = [one for one in overloads if one.key != first.key and not one.is_guessed]
        callees = {one.key: one for one in (first, *others) if one.parameters is not None}
        return [_signature(view, callee, sources) for callee in callees.values()]
    entry = builtin_at(view, start, name)
    if entry is None or entry.kind not in ("function", "attribute"):
        return []
    return [Signature(form.label, form.parameters, entry.description) for form in entry.forms_in(view.dialect)]


def _signature(view: View, callee: Symbol, sources: Sources) -> Signature:
    parameters = callee.parameters or ()
    label = f"{callee.name}({', '.join(parameters)})" if callee.role is Role.MACRO else callee.detail
    return Signature(label, parameters, "\n\n".join(documentation(view, callee, sources)))
