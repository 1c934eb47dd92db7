"""An installed DPC++ or AdaptiveCpp, whose headers are read on request or where the shipped ones fall short."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from cl_lsp.base.cache import Cache
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.base.sources import read_text

_UNKNOWN_NAME = re.compile(
    r"no (?:member|type|template) named '(\w+)'|undeclared identifier '(\w+)'|unknown type name '(\w+)'"
)
_ADAPTIVECPP_MACROS = ("__ACPP__", "__ADAPTIVECPP__", "__HIPSYCL__", "__OPENSYCL__")
_names = Cache[tuple[str, ...], frozenset[str]]()


@dataclass(frozen=True, slots=True)
class Installation:
    name: str
    folders: tuple[str, ...]
    macros: tuple[str, ...] = ()  # what its compiler defines, if that is not DPC++

    def holds(self, header: str) -> bool:
        return any(os.path.isfile(os.path.join(folder, header)) for folder in self.folders)

    def may_resolve(self, errors: Iterable[str]) -> bool:
        """Whether its headers have a name that an error calls unknown. A half-typed name is not worth their cost."""
        names = {match[match.lastindex or 0] for error in errors if (match := _UNKNOWN_NAME.search(error))}
        return bool(names) and not names.isdisjoint(_identifiers(self.folders))


def installation_in(folders: tuple[str, ...]) -> Installation | None:
    # AdaptiveCpp keeps its headers one level down.
    candidates = (*folders, *(os.path.join(folder, "AdaptiveCpp") for folder in folders))
    found = Installation("DPC++", tuple(filter(os.path.isdir, candidates)))
    if not found.holds("sycl/sycl.hpp"):
        return None
    if found.holds("hipSYCL/sycl/sycl.hpp"):
        return Installation("AdaptiveCpp", found.folders, _ADAPTIVECPP_MACROS)
    return found


def _identifiers(folders: tuple[str, ...]) -> frozenset[str]:
    """The names that its headers declare or call, going by what follows them."""
    if kept := _names.get(folders):
        return kept
    names: set[str] = set()
    for top in (os.path.join(folder, name) for folder in folders for name in ("sycl", "hipSYCL")):
        for folder, _, files in os.walk(top):
            for file in files:
                names.update(IDENTIFIER.findall(read_text(os.path.join(folder, file)) or ""))
    return _names.put(folders, frozenset(names), size=100 * len(names))
