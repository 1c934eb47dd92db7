"""What the preprocessor did: the branches that it skipped, the files that it included, and its own macros."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from ctypes import POINTER, Structure, c_uint, c_void_p

from cl_lsp.analysis.clang import cursor as clang
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.editing.builtins import Dialect
from cl_lsp.analysis.editing.code import SourceCode
from cl_lsp.analysis.editing.index import Range
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.base.cache import Cache

_FEATURES = ("cl_", "__opencl_", "__OPENCL_")


class _RangeList(Structure):
    _fields_ = (("count", c_uint), ("ranges", POINTER(clang.Range)))


_all_skipped = function("getAllSkippedRanges", POINTER(_RangeList), c_void_p)
_dispose_ranges = function("disposeSourceRangeList", None, POINTER(_RangeList))
_included_file = function("getIncludedFile", c_void_p, clang.Cursor)

_dialects = Cache[tuple[str, ...], Dialect]()


def skipped_ranges(unit: TranslationUnit) -> dict[str, list[Range]]:
    """By path. Each starts in the directive that opens the branch, and ends in the one that closes it."""
    listed = _all_skipped(unit.handle)
    found: dict[str, list[Range]] = defaultdict(list)
    for index in range(listed.contents.count):
        span = unit.span(listed.contents.ranges[index])
        found[span.path].append(span[1:])
    _dispose_ranges(listed)
    return found


def inactive_ranges(code: SourceCode, skipped: Iterable[Range], compiled: Sequence[int]) -> tuple[Range, ...]:
    """Less their directives. A file can be included twice, so a branch that holds something `compiled` is active."""
    found = set()
    for start, end in skipped:
        opening, closing = code.directive_at(start), code.directive_at(end)
        first = opening.end if opening else start
        last = closing.start if closing and closing != opening else end
        if first < last and not any(first <= offset < last for offset in compiled):
            found.add((first, last))
    return tuple(sorted(found))


def included_paths(unit: TranslationUnit, directives: Iterable[clang.Cursor]) -> dict[int, str]:
    """What the main file's includes lead to, by where each starts."""
    places = ((unit.place(directive.location), _included_file(directive)) for directive in directives)
    return {start: unit.file_path(handle) for (path, start), handle in places if handle and path == unit.path}


def dialect(unit: TranslationUnit, macros: Iterable[clang.Cursor]) -> Dialect:
    if kept := _dialects.get(unit.arguments):
        return kept
    own = (macro for macro in macros if macro.location.in_system_header or not unit.place(macro.location)[0])
    names = {name for macro in own if (name := macro.name).startswith(_FEATURES)} - set(options(unit, "-U"))
    found = Dialect(opencl_c_version(options(unit, "-cl-std=")[-1]), frozenset(names))
    return _dialects.put(unit.arguments, found, size=100 * len(names))


def options(unit: TranslationUnit, prefix: str) -> list[str]:
    return [argument.removeprefix(prefix) for argument in unit.arguments if argument.startswith(prefix)]
