"""The places in a C or C++ host that mean one field."""

import re

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.hosts.c.parsing.units import HostFile, parse
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import code_only
from cl_lsp.base.sources import Sources

_ACCESSOR = re.compile(r"(?:\.|->)\s*\Z")


def field_mentions(
    file: HostFile, paths: set[str], field: Span, sources: Sources, index: Index
) -> tuple[set[Span], set[Span]]:
    """Returns the mentions in `paths` that the host's compiler resolves to the field, and all that it resolves."""
    name, parsed = sources.slice(field), parse(file, sources, index, is_edited=False)
    ours: set[Span] = set()
    resolved: set[Span] = set()
    for span in (span for path in paths for span in mentions_of(name, path, sources)) if parsed else ():
        assert parsed
        cursor = parsed.unit.cursor_at(span.path, span.start)
        if (target := cursor and cursor.referenced) and target.name == name:
            resolved.add(span)
            ours |= {span} if parsed.unit.place(target.location) == field[:2] else set()
    return ours, resolved


def field_at(file: HostFile, word: Span, sources: Sources, index: Index) -> Span | None:
    """Returns where the field is declared that a word means."""
    parsed = parse(file, sources, index, is_edited=False)
    cursor = parsed.unit.cursor_at(word.path, word.start) if parsed else None
    target = cursor and cursor.referenced
    if not (parsed and target and target.kind == Kind.FIELD_DECL and target.name == sources.slice(word)):
        return None
    path, start = parsed.unit.place(target.location)
    return Span(path, start, start + len(target.name))


def mentions_of(name: str, path: str, sources: Sources) -> list[Span]:
    return [Span(path, *found.span()) for found in re.finditer(rf"\b{name}\b", code_only(sources.text(path) or ""))]


def follows_accessor(span: Span, sources: Sources) -> bool:
    return bool(_ACCESSOR.search(sources.slice(span._replace(start=max(0, span.start - 20), end=span.start))))
