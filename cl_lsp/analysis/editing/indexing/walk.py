"""One walk over top-level declarations, which gathers what they declare and use."""

from collections import defaultdict

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.editing.index import Range, Symbol
from cl_lsp.analysis.editing.indexing.symbols import OWN_PARAMETERS, ROLES, Symbols
from cl_lsp.analysis.model import Span

_REFERENCES = frozenset(
    {Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR, Kind.MEMBER_REF, Kind.TYPE_REF, Kind.LABEL_REF}
    | {Kind.TEMPLATE_REF, Kind.NAMESPACE_REF, Kind.VARIABLE_REF}
)
_NAMED_AFTER_CLASS = frozenset({Kind.CONSTRUCTOR, Kind.DESTRUCTOR})
_NOTABLE = frozenset({*_REFERENCES, *ROLES, *_NAMED_AFTER_CLASS, Kind.DECL_STMT, Kind.INIT_LIST_EXPR})
_NEVER_LOCAL = frozenset({Kind.FIELD_DECL, Kind.CXX_METHOD, Kind.FUNCTION_DECL})
_GROUPS = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC})
_LONGEST_LIST = 20_000  # characters; a table of constants can hold millions of nodes


class IndexWalk:
    """Each result is by path."""

    def __init__(self, unit: TranslationUnit, symbols: Symbols) -> None:
        self.declared: dict[str, list[Symbol]] = defaultdict(list)
        self.uses: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
        self.broken: dict[str, list[Range]] = defaultdict(list)  # declarations that clang could not make sense of
        self.pasted: dict[str, Span] = {}  # by key: a use of a macro that makes the name with `##`
        self._unit, self._symbols = unit, symbols
        self._seen: set[tuple[int | None, int]] = set()
        self._top = Span("", 0, 0)
        self._block: Cursor | None = None

    def whole(self, top: Cursor) -> None:
        self._top, self._block = self._unit.extent(top), None
        if self._visit(top, top):
            top.visit(self._visit)

    def outside(self, top: Cursor) -> None:
        """Only what other files can name."""
        self._top, self._block = self._unit.extent(top), None
        if self._visit_outside(top, top):
            top.visit(self._visit_outside)

    def _visit_outside(self, cursor: Cursor, parent: Cursor) -> bool:
        kind = cursor.kind
        if kind in ROLES and kind not in OWN_PARAMETERS:
            self._declare(cursor, parent)
            return kind in _GROUPS or ROLES[kind] in ("struct", "enum")
        return kind in _GROUPS

    def _visit(self, cursor: Cursor, parent: Cursor) -> bool:
        kind = cursor.kind
        if kind not in _NOTABLE:
            return True
        if kind in _REFERENCES:
            if target := cursor.referenced:
                self._use(cursor, target)
        elif kind == Kind.DECL_STMT:
            self._block = parent
        elif kind == Kind.INIT_LIST_EXPR:
            extent = self._unit.extent(cursor)
            return extent.end - extent.start < _LONGEST_LIST
        elif kind in _NAMED_AFTER_CLASS:
            if record := cursor.parent:
                self._use(cursor, record, skip=kind == Kind.DESTRUCTOR)
        else:
            self._declare(cursor, parent)
        return True

    def _use(self, cursor: Cursor, target: Cursor, skip: int = 0) -> None:
        unit, location = self._unit, cursor.location
        name, key = self._symbols.name_and_key(target)
        from_macro = unit.is_from_macro(location)
        path, start = unit.spelling_place(location) if from_macro else unit.place(location)
        if name and unit.text(path).startswith(name, start + skip):
            self._record_use(path, start + skip, key)
        elif from_macro and not path:
            self.pasted.setdefault(key, unit.token_span(location))

    def _record_use(self, path: str, start: int, key: str) -> None:
        keys = self.uses[path].get(start, ())
        if key not in keys:
            self.uses[path][start] = (*keys, key)

    def _declare(self, cursor: Cursor, parent: Cursor) -> None:
        unit, location = self._unit, cursor.location
        name, key = self._symbols.name_and_key(cursor)
        if (cursor.declared, location.raw) in self._seen or not name.isidentifier():
            return
        self._seen.add((cursor.declared, location.raw))  # a record is visited again under its typedef
        from_macro = unit.is_from_macro(location)
        if cursor.kind != Kind.LABEL_STMT and cursor.is_invalid and not from_macro:
            self.broken[self._top.path].append(unit.extent(cursor)[1:])
            return
        path, start = unit.spelling_place(location) if from_macro else unit.place(location)
        if unit.text(path).startswith(name, start):
            symbol = self._symbols.symbol(cursor, Span(path, start, start + len(name)), self._scope(cursor, parent))
            self.declared[self._top.path].append(symbol)
            if from_macro:
                self._record_use(path, start, key)
        elif from_macro and not path:
            self.pasted.setdefault(key, span := unit.token_span(location))
            symbol = self._symbols.symbol(cursor, span, self._scope(cursor, parent))
            self.declared[self._top.path].append(symbol._replace(is_pasted=True))

    def _scope(self, cursor: Cursor, parent: Cursor) -> Range | None:
        """Up to the closing brace."""
        unit = self._unit
        if cursor.kind == Kind.LABEL_STMT:
            return self._top.start, self._top.end - 1
        if cursor.kind in OWN_PARAMETERS:
            holder = parent
        elif self._block is None or cursor.kind in _NEVER_LOCAL:
            return None
        elif parent.kind in (Kind.DECL_STMT, Kind.ENUM_DECL):
            holder = self._block
        elif parent.kind >= Kind.UNEXPOSED_EXPR:  # declared in a condition or a range-for
            holder = parent
        else:
            return None
        start, end = unit.place(cursor.location)[1], unit.extent(holder).end - 1
        return (start, end) if start <= end else None if parent.kind == Kind.ENUM_DECL else (start, self._top.end - 1)
