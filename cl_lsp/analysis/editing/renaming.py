"""What keeps a symbol from being renamed, or from taking a certain name."""

import re
from collections.abc import Collection, Iterator, Sequence

from cl_lsp.analysis.editing.builtins import builtin
from cl_lsp.analysis.editing.index import MEMBERS, TAGS, Role, Symbol, tag_key
from cl_lsp.analysis.editing.macros import macro_parameters, macros_reaching
from cl_lsp.analysis.editing.members import accessor_before
from cl_lsp.analysis.editing.mentions import Obstacle
from cl_lsp.analysis.editing.occurrences import SoughtSymbol
from cl_lsp.analysis.editing.resolution import builtin_at, meanings
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Words that the language keeps for itself, though they are no part of it to complete.
_RESERVED = re.compile(
    r"auto|register|defined|_Bool|_Complex|_Imaginary|_Static_assert|_Alignas|_Alignof|_Atomic|__\w+__"
)


def renamable(view: View, offset: int) -> Symbol | Obstacle:
    word = view.code.word_at(offset)
    if word is None:
        return Obstacle("there is no name here")
    name = view.code.text[word[0] : word[1]]
    meant = meanings(view, word[0], name)
    if not meant:
        is_builtin = builtin_at(view, word[0], name) or name in (view.dialect.macros or ())
        return Obstacle(f"'{name}' is part of OpenCL C" if is_builtin else f"no declaration of '{name}' is known")
    symbol = meant[0]
    if len(meant) > 1:
        return Obstacle(f"here '{name}' can stand for several declarations; start from one of them")
    if any(not declaration.span.path for declaration in view.declarations(symbol)):
        return Obstacle(f"'{name}' is defined by the configuration, and so by the host")
    if symbol.is_pasted:
        return Obstacle(f"a macro makes the name '{name}' with ##", symbol.span)
    if _is_built_in(view, name, symbol):
        return Obstacle(f"'{name}' stands in for a part of OpenCL C")
    return symbol


def invalid_name(view: View, symbol: Symbol, name: str) -> Obstacle | None:
    if not _IDENTIFIER.fullmatch(name):
        return Obstacle(f"'{name}' is not a valid name")
    if _RESERVED.fullmatch(name) or name in (view.dialect.macros or ()) or _is_built_in(view, name, symbol):
        return Obstacle(f"'{name}' is part of OpenCL C")
    return None


def clashes(views: Sequence[View], target: SoughtSymbol, found: Collection[Span], name: str) -> Iterator[Obstacle]:
    """Within one program. `views` are its files that have either name."""
    symbol = target.symbol
    for other in views[0].named(name) if views else ():
        if _collides(symbol, other) or (other.role in TAGS and tag_key(target.name) in target.keys):
            yield Obstacle(f"'{name}' is already declared", other.span if other.span.path else None)
    for view in views:
        starts = [span.start for span in found if span.path == view.path]
        if symbol.role not in MEMBERS | TAGS | {Role.LABEL}:
            yield from _hidden(view, symbol, starts, name)
            yield from _captured(view, target, name)
            yield from _through_macros(view, target, name)


def _is_built_in(view: View, name: str, symbol: Symbol) -> bool:
    """A local name or a field may hide a built-in function."""
    entry = builtin(name)
    if entry is None or entry.kind == "function":
        is_global = symbol.scope is None and symbol.role not in MEMBERS | TAGS
        return entry is not None and is_global and entry.exists_in(view.dialect)
    return entry.exists_in(view.dialect) or entry.name in ("generic", "pipe", "read_write", "half", "double")


def _collides(symbol: Symbol, other: Symbol) -> bool:
    if Role.MACRO in (symbol.role, other.role):
        return True
    if symbol.role in MEMBERS or other.role in MEMBERS:
        return other.role in MEMBERS and symbol.role in MEMBERS and symbol.owner == other.owner
    if (symbol.role in TAGS, symbol.role is Role.LABEL) != (other.role in TAGS, other.role is Role.LABEL):
        return False
    if symbol.scope and other.scope:
        return symbol.scope[1] == other.scope[1] and symbol.span.path == other.span.path
    return symbol.scope is None and other.scope is None


def _hidden(view: View, symbol: Symbol, starts: list[int], name: str) -> Iterator[Obstacle]:
    """Mentions at which an inner declaration would take the new name."""
    for start in starts:
        directive = view.code.directive_at(start)
        parameters = macro_parameters(view.path, view.code, directive) if directive else ()
        inner = next((parameter for parameter in parameters if parameter.name == name), None) or view.lookup(
            name, start
        )
        if inner and inner.scope and (symbol.scope is None or inner.scope[0] > symbol.scope[0]):
            yield Obstacle(f"another '{name}' would hide it", inner.span)


def _captured(view: View, target: SoughtSymbol, name: str) -> Iterator[Obstacle]:
    """Uses of the new name that would come to mean the renamed symbol."""
    scopes = [
        other.scope for other in view.main.by_name.get(target.name, ()) if other.key in target.keys and other.scope
    ]
    if target.symbol.span.path == view.path and target.symbol.scope and view.code.directive_at(target.symbol.scope[0]):
        scopes.append(target.symbol.scope)  # a macro's parameter
    for start in view.code.mentions(name) if scopes or target.symbol.role is Role.MACRO else ():
        meant = meanings(view, start, name)
        if target.symbol.role is Role.MACRO:
            is_captured = not any(other.scope and view.code.directive_at(other.span.start) for other in meant)
        else:
            declared = max((other.scope[0] for other in meant if other.scope), default=-1)
            is_ordinary = accessor_before(view, start) is None and not any(
                other.role in MEMBERS | TAGS for other in meant
            )
            is_captured = is_ordinary and any(declared < first <= start <= last for first, last in scopes)
        if is_captured:
            yield Obstacle(f"'{name}' already means something else", Span(view.path, start, start + len(name)))


def _through_macros(view: View, target: SoughtSymbol, name: str) -> Iterator[Obstacle]:
    """A macro that holds one of the two names, used where a local of the other name is in scope."""
    macros = [symbol for symbol in view.symbols() if symbol.role is Role.MACRO]
    renamed = [other for other in view.main.by_name.get(target.name, ()) if other.key in target.keys]
    for locals_, held in ((renamed, name), (view.main.by_name.get(name, []), target.name)):
        scopes = [other.scope for other in locals_ if other.scope and other.role in view.ordinary_roles]
        for macro in sorted(macros_reaching([held], macros)) if scopes else ():
            for start in view.code.mentions(macro):
                if any(first <= start <= last for first, last in scopes):
                    span = Span(view.path, start, start + len(macro))
                    yield Obstacle(f"the '{held}' in macro '{macro}' would change its meaning", span)
