"""All mentions of a symbol in one program: a file and what it includes."""

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.editing.index import MEMBERS, Symbol
from cl_lsp.analysis.editing.members import accessor_before, owner_type
from cl_lsp.analysis.editing.occurrences import SoughtSymbol
from cl_lsp.analysis.editing.resolution import meanings
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span


class Search(NamedTuple):
    """What to look for in one program. Given `new_name`, also what stands in the way of it."""

    target: SoughtSymbol
    known: frozenset[Span]
    new_name: str | None = None
    covered: frozenset[str] = frozenset()  # the files that earlier searches have read whole

    @property
    def is_origin(self) -> bool:
        """The first search is of an open file, whose parse is worth keeping."""
        return not self.covered

    @property
    def names(self) -> tuple[str, ...]:
        return self.target.name, *filter(None, [self.new_name])


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why a rename cannot be done."""

    reason: str
    span: Span | None = None


@dataclass(slots=True)
class Mentions:
    found: set[Span] = field(default_factory=set)
    declarations: set[Span] = field(default_factory=set)  # among those found
    undecided: set[Span] = field(default_factory=set)  # a field of that name, of a record that cannot be told
    unresolved: set[Span] = field(default_factory=set)  # in a program that has no declaration of the name
    foreign: set[Span] = field(default_factory=set)  # they surely mean something else
    covered: set[str] = field(default_factory=set)  # the files that were read whole
    obstacles: list[Obstacle] = field(default_factory=list)

    def add(self, other: "Mentions") -> None:
        self.found |= other.found
        self.declarations |= other.declarations
        self.foreign |= other.foreign
        self.undecided = (self.undecided | other.undecided) - self.found - self.foreign
        self.unresolved = (self.unresolved | other.unresolved) - self.found - self.foreign
        self.covered |= other.covered
        self.obstacles += other.obstacles


def find_mentions(
    views: Sequence[View], target: SoughtSymbol, known: Collection[Span], hollow: Container[str] = ()
) -> Mentions:
    """`known` are mentions from other programs. One that shares none of them has a symbol of its own by that name.

    The functions of `hollow` files were not parsed, so nothing is guessed about those.
    """
    mentions, unresolved = Mentions(), set()
    for view in views:
        for start in view.code.mentions(target.name):
            if view.path in hollow and start not in view.main.uses and start not in view.declared_at:
                continue
            span = Span(view.path, start, start + len(target.name))
            meant = meanings(view, start, target.name)
            _sort(mentions, view, span, meant, target, is_known=span in known)
            if not meant and _could_be_meant(view, start, target):
                unresolved.add(span)
    is_shared = not {view.path for view in views}.isdisjoint(span.path for span in known)
    return mentions if is_shared else Mentions(unresolved=unresolved)


def _sort(
    mentions: Mentions, view: View, span: Span, meant: list[Symbol], target: SoughtSymbol, *, is_known: bool
) -> None:
    ours = [symbol for symbol in meant if symbol.key in target.keys]
    is_certain = span.start in view.main.uses or span.start in view.declared_at
    accessor = None if is_certain else accessor_before(view, span.start)
    if accessor is not None and (len(meant) > 1 or (not meant and view.main.is_inactive(span.start))):
        if target.is_member and not owner_type(view, accessor):
            mentions.undecided.add(span)
        return
    if ours:
        mentions.found.add(span)
        if any(declaration.span == span for symbol in ours for declaration in view.declarations(symbol)):
            mentions.declarations.add(span)
    elif is_certain:
        mentions.foreign.add(span)
    if is_certain and len(ours) < len(meant) and (ours or is_known):
        mentions.obstacles.append(Obstacle(f"a macro uses the same '{target.name}' for another declaration too", span))


def _could_be_meant(view: View, start: int, target: SoughtSymbol) -> bool:
    directive, accessor = view.code.directive_at(start), accessor_before(view, start)
    if target.symbol.scope or (directive and directive.name in ("include", "error", "warning")):
        return False
    return target.symbol.role not in MEMBERS and accessor is None
