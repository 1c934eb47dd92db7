"""What can be written at a place."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cl_lsp.analysis.editing.builtins import BuiltinEntry, builtins
from cl_lsp.analysis.editing.index import TAGS, Role, Symbol
from cl_lsp.analysis.editing.macros import macro_parameters
from cl_lsp.analysis.editing.members import VECTOR, accessor_before, members_of, owner_type, swizzle_type, swizzles
from cl_lsp.analysis.editing.resolution import is_in_attribute
from cl_lsp.analysis.editing.view import View, in_scope
from cl_lsp.base.lexer import Directive
from cl_lsp.base.lines import line_start
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix

MOST_CANDIDATES = 1000
_LONGEST_NAME = 200
_LOCAL, _OWN, _BUILT_IN, _INCLUDED, _VARIANT = range(5)
_IS_VARIANT = re.compile(r"__|(?:convert|as|v(?:load|store)a?)_.*(?:_sat|_rt.|half.*)$")
_OPEN_INCLUDE = re.compile(r"""[ \t]*#[ \t]*include[ \t]*["<]([^">]*)""")
_CONDITIONS = frozenset({"if", "ifdef", "ifndef", "elif", "undef"})

_Matcher = Callable[[str], object]


class Candidate(NamedTuple):
    label: str
    kind: str  # a role, a built-in's kind, `file` or `folder`
    detail: str = ""
    description: str = ""
    rank: int = _LOCAL


class Completions(NamedTuple):
    start: int  # of the text that a candidate replaces
    candidates: list[Candidate]  # the best first
    is_complete: bool = True  # typing on can only narrow it


def complete(view: View, offset: int, folders: Sequence[str] = (), *, unasked: bool = False) -> Completions:
    """`unasked` is for a character such as `>`, which calls for candidates only in some places."""
    code = view.code
    if include := _OPEN_INCLUDE.fullmatch(code.text, line_start(code.text, offset), offset):
        folder, _, typed = include[1].rpartition("/")
        places = [os.path.join(base, folder) for base in (os.path.dirname(view.path), *folders)]
        return Completions(offset - len(typed), _best(_headers(places, view.path), typed))
    start = code.word_start(offset)
    typed = code.text[start:offset]
    directive, accessor = code.directive_at(offset), accessor_before(view, start)
    is_name = not typed[:1].isdigit() and len(typed) <= _LONGEST_NAME and not code.is_prose(offset)
    if not is_name or (unasked and accessor is None and directive is None):
        return Completions(start, [])
    if accessor is not None:
        owner = owner_type(view, accessor)
        if VECTOR.fullmatch(owner):
            names = swizzles(owner, typed, view.dialect.version)
            found = [Candidate(name, Role.FIELD, swizzle_type(owner, name)) for name in names if name.startswith(typed)]
            return Completions(start, found, is_complete=False)
        return Completions(start, _best(_of_symbols(view, members_of(view, owner)), typed, in_order=True))
    matches = _matcher(typed)
    if directive and (directive.name != "define" or start <= directive.argument or unasked):
        candidates = _in_directive(view, directive, start, matches)
    else:
        candidates = _in_code(view, start, matches, directive)
    best = _best(candidates, typed)
    return Completions(start, best[:MOST_CANDIDATES], len(best) <= MOST_CANDIDATES)


def _in_code(view: View, start: int, matches: _Matcher, directive: Directive | None) -> Iterator[Candidate]:
    if is_in_attribute(view, start):
        yield from _of_builtins(view, builtins("attribute").values())
        return
    previous = view.code.word_before(start)
    if previous == "define":
        return
    roles = TAGS if previous in ("struct", "union", "enum") else {Role.LABEL} if previous == "goto" else None
    yield from _of_symbols(view, macro_parameters(view.path, view.code, directive) if directive else ())
    yield from _of_symbols(view, _visible(view, start, matches, frozenset(roles or {*view.ordinary_roles, Role.MACRO})))
    if roles is None:
        yield from _of_builtins(view, (entry for name, entry in builtins().items() if matches(name)))


def _in_directive(view: View, directive: Directive, start: int, matches: _Matcher) -> Iterator[Candidate]:
    features = sorted(view.dialect.macros or ())
    written = view.code.masked[directive.argument : start].split()
    if start <= directive.argument:
        yield from _of_builtins(view, builtins("directive").values())
    elif directive.name in _CONDITIONS:
        yield from _of_symbols(view, _visible(view, start, matches, frozenset({Role.MACRO})))
        yield from (Candidate(name, Role.MACRO, rank=_BUILT_IN) for name in features)
        yield from _of_builtins(
            view, (entry for name, entry in builtins().items() if re.match(r"__[A-Z]|CL_VER", name))
        )
        yield Candidate("defined", "keyword", rank=_BUILT_IN)
    elif directive.name == "pragma" and written == ["OPENCL", "EXTENSION"]:
        yield from (Candidate(name, Role.MACRO) for name in features if name.startswith("cl_"))
    elif directive.name == "pragma":
        following = {"": "OPENCL unroll once", "OPENCL": "EXTENSION FP_CONTRACT"}.get(" ".join(written), "")
        following = "enable disable" if "".join(written).endswith(":") else following
        yield from (Candidate(word, "keyword") for word in following.split())


def _visible(view: View, offset: int, matches: _Matcher, roles: frozenset[Role]) -> Iterator[Symbol]:
    """The innermost first. The word that is being typed declares nothing yet."""
    in_inactive = view.main.is_inactive(offset)
    for file in view.files:
        found = [
            symbol
            for symbol in file.symbols
            if symbol.role in roles
            and matches(symbol.name)
            and (in_scope(symbol, offset) if file is view.main else symbol.scope is None)
            and (in_inactive or not (file.inactive and file.is_inactive(symbol.extent[0])))
        ]
        if file is view.main:
            found = [symbol for symbol in found if _is_declared_before(view, symbol, offset)]
            found.sort(key=lambda symbol: -symbol.scope[0] if symbol.scope else 1)
        yield from found


def _is_declared_before(view: View, symbol: Symbol, offset: int) -> bool:
    if symbol.role is Role.MACRO:
        return view.macro(symbol.name, offset) is not None
    if symbol.span.path == view.path and symbol.span.start == offset:
        return False
    return symbol.role is Role.LABEL or symbol.extent[0] < offset


def _of_symbols(view: View, symbols: Iterable[Symbol]) -> Iterator[Candidate]:
    for symbol in symbols:
        rank = _LOCAL if symbol.scope else _OWN if symbol.span.path == view.path else _INCLUDED
        yield Candidate(symbol.name, symbol.role, symbol.detail.splitlines()[0][:200].rstrip("\\ "), rank=rank)


def _of_builtins(view: View, entries: Iterable[BuiltinEntry]) -> Iterator[Candidate]:
    for entry in entries:
        if entry.exists_in(view.dialect):
            is_variant = entry.kind != "keyword" and _IS_VARIANT.match(entry.name)
            label = entry.forms[0].label
            detail = "" if label == entry.name else label
            yield Candidate(entry.name, entry.kind, detail, entry.description, _VARIANT if is_variant else _BUILT_IN)


def _headers(folders: Iterable[str], own_path: str) -> Iterator[Candidate]:
    for folder in folders:
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".") and entry.path != own_path]
        except (OSError, ValueError):
            continue
        for entry in entries:
            if os.path.isdir(entry.path):
                yield Candidate(entry.name, "folder", rank=_OWN)
            elif suffix(entry.name) in HEADER_SUFFIXES | OPENCL_SUFFIXES:
                yield Candidate(entry.name, "file")


def _best(candidates: Iterable[Candidate], typed: str, *, in_order: bool = False) -> list[Candidate]:
    """The first of each name hides the others."""
    matches = _matcher(typed)
    unique: dict[str, Candidate] = {}
    for candidate in candidates:
        if matches(candidate.label):
            unique.setdefault(candidate.label, candidate)
    if in_order:
        return list(unique.values())
    return sorted(unique.values(), key=lambda symbol: (not symbol.label.startswith(typed), symbol.rank, symbol.label))


def _matcher(typed: str) -> _Matcher:
    """The typed characters in their order, the first at the start of the name or of one of its words."""
    if not typed:
        return bool
    first, *rest = map(re.escape, typed)
    gaps = "".join(f"[^{character}]*+{character}" for character in rest)
    return re.compile(rf"(?:(?<![^\W_])|(?-i:(?=[A-Z])(?<=[a-z]))){first}{gaps}", re.IGNORECASE).search
