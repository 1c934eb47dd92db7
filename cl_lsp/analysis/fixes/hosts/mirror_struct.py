"""Rewriting a host's C struct so that it is laid out like a kernel's."""

import re
from typing import NamedTuple

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.linking.comparison import first_difference, holds, matched, plain
from cl_lsp.analysis.linking.type_names import host_type
from cl_lsp.analysis.model import Edit, Field, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import Host, HostLanguage
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import indent_at, newline_of
from cl_lsp.base.sources import Sources

_END_OF_MEMBER = re.compile(r"\s*;(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))?")
_ZEROED = re.compile(r"[{}\s0]*")


class _Member(NamedTuple):
    text: str  # with the space and comments before it, and the comment after it
    size: int
    align: int


def struct_edits(ours: Layout, theirs: Layout, host: Host, sources: Sources) -> list[Edit]:
    if ours.system or TypeKind.UNION in (ours.kind, theirs.kind) or ours.declaration == theirs.declaration:
        raise CannotFollowError
    return _Struct(ours, theirs, host, sources).edits()


class _Struct:
    """Members that already fit keep their text; padding is added where alignment does not give it."""

    def __init__(self, ours: Layout, theirs: Layout, host: Host, sources: Sources) -> None:
        self._ours, self._theirs, self._host, self._sources = ours, theirs, host, sources
        path, start, end = ours.declaration or Span("", 0, 0)
        self._text = sources.text(path) or ""
        users = dict.fromkeys((path, host.path, *(host.other_files if path != host.path else ())))
        self._codes = {one: code_only(sources.text(one) or "") for one in users}
        self._body = Span(path, self._codes[path].find("{", start, end) + 1, self._codes[path].rfind("}", start, end))
        self._elsewhere: list[Edit] = []
        self._is_retyped = False

    def edits(self) -> list[Edit]:
        ours, theirs = self._ours, self._theirs
        if not 0 < self._body.start <= self._body.end or any(
            one.is_base or one.bits or not one.name for one in ours.fields
        ):
            raise CannotFollowError
        chunks, tail = self._chunks()
        pairs = matched(ours, theirs)
        members = [self._member(old, new, chunks) for old, new in pairs]
        is_packed = (ours.align or 1) < max((field.layout.align or 1 for field in ours.fields), default=1)
        must_pack = not is_packed and any(
            (new.offset or 0) % one.align for (_, new), one in zip(pairs, members, strict=True)
        )
        must_pack = must_pack or (not is_packed and bool((theirs.size or 0) % max(one.align for one in members)))
        body, padded_inside = self._laid_out(
            members, [new for _, new in pairs], 1 if must_pack else ours.align if is_packed else None
        )
        same_order = [old and old.name for old, _ in pairs] == [field.name for field in ours.fields]
        self._check_initializers(moved=padded_inside or not same_order)
        self._check_dropped({old.name for old, _ in pairs if old})
        closing = Span(self._body.path, self._body.end + 1, self._body.end + 1)
        packing = [Edit(closing, " __attribute__((packed))")] if must_pack else []
        return [Edit(self._body, body + tail), *packing, *self._elsewhere]

    def _chunks(self) -> tuple[dict[str, tuple[str, str, str]], str]:
        """For each field, what stands before its declaration, that, and what ends it; then the rest of the body."""
        chunks, position = {}, self._body.start
        for field in self._ours.fields:
            if field.declaration is None or not self._body.contains(field.declaration):
                raise CannotFollowError
            _, start, end = field.declaration
            ending = _END_OF_MEMBER.match(self._text, end)
            before = self._text[position:start] if start >= position else self._separator()
            is_alone = ending and start >= position
            if "#" in self._codes[self._body.path][position:start]:
                raise CannotFollowError
            written = self._text[start:end] if is_alone else _declaration(field.layout, field.name, as_written=True)
            chunks[field.name] = (before, written, ending[0] if ending else ";")
            position = ending.end() if ending else end
        return chunks, self._text[position : self._body.end]

    def _separator(self) -> str:
        first = self._ours.fields[0].declaration if self._ours.fields else None
        if first and "\n" in self._text[self._body.start : first.start]:
            return newline_of(self._text) + indent_at(self._text, first.start)
        return " "

    def _member(self, old: Field | None, new: Field, chunks: dict[str, tuple[str, str, str]]) -> _Member:
        before, written, ending = chunks[old.name] if old else (self._separator(), "", ";")
        if old and self._keeps(old, new):
            is_rewritten = bool(self._nested(old.layout, new.layout))
            size = new.layout.size if is_rewritten else old.layout.size
            return _Member(before + written + ending, size or 0, (new if is_rewritten else old).layout.align or 1)
        self._is_retyped = True
        written = _declaration(new.layout, (old or new).name, as_written=False)
        return _Member(before + written + ending, new.layout.size or 0, new.layout.align or 1)

    def _keeps(self, old: Field, new: Field) -> bool:
        ours, theirs = plain(old.layout), new.layout
        if _innermost(ours).is_record and _innermost(theirs).is_record and ours.count == theirs.count:
            return True
        fits = holds(ours, theirs) and (ours.size or 0) <= (theirs.size or 0)
        if (
            ours.kind is TypeKind.ARRAY
            and theirs.kind is TypeKind.VECTOR
            and (lanes := self._subscripts(old.name)) is not None
        ):
            self._elsewhere += [Edit(span, ".s") for span in lanes]
            return False
        if not fits and (ours.is_record or (ours.kind is TypeKind.ARRAY) != (theirs.kind is TypeKind.ARRAY)):
            self._check_dropped({field.name for field in self._ours.fields} - {old.name})
        return fits

    def _nested(self, ours: Layout, theirs: Layout) -> list[Edit]:
        ours, theirs = _innermost(plain(ours)), _innermost(theirs)
        if not (ours.is_record and theirs.is_record and first_difference(ours, theirs)):
            return []
        if ours.declaration and self._body.contains(ours.declaration):
            raise CannotFollowError
        edits = struct_edits(ours, theirs, self._host, self._sources)
        self._elsewhere += [edit for edit in edits if edit not in self._elsewhere]
        return edits

    def _laid_out(self, members: list[_Member], fields: list[Field], cap: int | None) -> tuple[str, bool]:
        parts, end, pads = [], 0, 0
        for member, field in zip(members, fields, strict=True):
            align, offset = min(member.align, cap or member.align), field.offset or 0
            if -(-end // align) * align < offset:
                parts.append(f"{self._separator()}cl_char padding{pads}[{offset - end}];")
                pads += 1
            parts.append(member.text)
            end = offset + member.size
        align, size = max(min(one.align, cap or one.align) for one in members), self._theirs.size or 0
        if -(-end // align) * align < size:
            parts.append(f"{self._separator()}cl_char padding{pads}[{size - end}];")
        return _joined(parts, self._separator()), pads > 0

    def _subscripts(self, name: str) -> list[Span] | None:
        """The end of each use of an array member, if all are subscripts and no other struct has the name."""
        found = []
        for path, code in self._codes.items():
            for match in re.finditer(rf"(?:(\.|->)\s*)?\b{name}\b(?=\s*(\[)?)", code):
                here = Span(path, match.end(), match.end())
                if self._body.contains(here):
                    continue
                if not (match[1] and match[2]):
                    return None
                found.append(here)
        return found

    def _check_dropped(self, kept: set[str]) -> None:
        for field in self._ours.fields:
            used = re.compile(rf"(?:\.|->)\s*{field.name}\b")
            if field.name not in kept and any(map(used.search, self._codes.values())):
                raise CannotFollowError

    def _check_initializers(self, *, moved: bool) -> None:
        """Values that are given by position must still reach their fields."""
        names = "|".join(re.escape(name.split()[-1]) for name in (*self._ours.aliases, self._ours.name))
        pattern = re.compile(rf"\b(?:{names})\b\s*(?:\)|\w+\s*(?:\[[^\]]*\]\s*)*=?)?\s*(\{{[^;]*\}})")
        for path, code in self._codes.items():
            for match in pattern.finditer(code):
                values = match[1]
                if self._body.touches(Span(path, *match.span(1))) or _ZEROED.fullmatch(values):
                    continue
                by_name = re.match(r"[{\s]*\.[A-Za-z_]", values) and self._host.language is HostLanguage.C
                if not by_name and (
                    moved or ((self._elsewhere or self._is_retyped) and self._has_arrays() and "{" not in values[1:])
                ):
                    raise CannotFollowError

    def _has_arrays(self) -> bool:
        return any(field.layout.is_aggregate for field in self._ours.fields)


def _joined(parts: list[str], separator: str) -> str:
    """A member that now follows a `//` comment needs a line of its own."""
    text = ""
    for part in parts:
        after_comment = "//" in text.rpartition("\n")[2] and not part.lstrip(" \t").startswith(("\r", "\n"))
        text += (separator if "\n" in separator else "\n") + part.lstrip() if after_comment else part
    return text


def _innermost(layout: Layout) -> Layout:
    return _innermost(layout.element) if layout.kind is TypeKind.ARRAY and layout.element else layout


def _declaration(layout: Layout, name: str, *, as_written: bool) -> str:
    if layout.kind is TypeKind.ARRAY and layout.element:
        return _declaration(layout.element, f"{name}[{layout.count}]", as_written=as_written)
    type_name = layout.spelling if as_written else host_type(layout, HostLanguage.C)
    if type_name is None:
        raise CannotFollowError
    return f"{type_name} {name}"
