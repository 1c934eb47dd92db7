"""The signatures of the call that is being written."""

from typing import NamedTuple

from cl_lsp.analysis.editing.comments import documentation
from cl_lsp.analysis.editing.index import Role, Symbol
from cl_lsp.analysis.editing.resolution import builtin_at, meanings
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.sources import Sources


class Overload(NamedTuple):
    label: str
    parameters: tuple[str, ...]
    description: str

    def takes(self, argument: int) -> bool:
        return argument < len(self.parameters) or any(parameter.endswith("...") for parameter in self.parameters)


class OpenCall(NamedTuple):
    signatures: list[Overload]
    argument: int

    @property
    def fitting(self) -> int:
        return next((index for index, overload in enumerate(self.signatures) if overload.takes(self.argument)), 0)


def call_at(view: View, offset: int, sources: Sources) -> OpenCall | None:
    """The innermost one whose callee is known."""
    code = view.code
    for opening, commas in code.open_brackets(offset):
        name = code.word_before(opening)
        if code.masked[opening] == "{" and not code.masked.endswith((")", ",", "{"), 0, code.before(opening)):
            break
        if code.masked[opening] == "(" and name.isidentifier():
            start = code.before(opening) - len(name)
            if start not in view.declared_at and (signatures := _signatures(view, start, name, sources)):
                return OpenCall(signatures, commas)
    return None


def _signatures(view: View, start: int, name: str, sources: Sources) -> list[Overload]:
    if meant := meanings(view, start, name):
        first = meant[0]
        overloads = [
            candidate
            for candidate in view.named(name)
            if (candidate.role, candidate.owner) == (first.role, first.owner)
        ]
        others = [candidate for candidate in overloads if candidate.key != first.key and not candidate.is_guessed]
        callees = {candidate.key: candidate for candidate in (first, *others) if candidate.parameters is not None}
        return [_signature(view, callee, sources) for callee in callees.values()]
    entry = builtin_at(view, start, name)
    if entry is None or entry.kind not in ("function", "attribute"):
        return []
    return [Overload(form.label, form.parameters, entry.description) for form in entry.forms_in(view.dialect)]


def _signature(view: View, callee: Symbol, sources: Sources) -> Overload:
    parameters = callee.parameters or ()
    label = f"{callee.name}({', '.join(parameters)})" if callee.role is Role.MACRO else callee.detail
    return Overload(label, parameters, "\n\n".join(documentation(view, callee, sources)))
