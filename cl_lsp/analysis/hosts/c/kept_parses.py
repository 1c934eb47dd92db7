"""The last few parses: a host's, so that an edit is a reparse, and its companions', which an edit leaves alone."""

from dataclasses import dataclass

from cl_lsp.analysis.clang.translation_unit import ParseError, TranslationUnit
from cl_lsp.analysis.hosts.c.parsing import HostParser
from cl_lsp.analysis.hosts.c.units import MAX_COMPANIONS
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.base.sources import Sources
from cl_lsp.project.workspace import Workspace


@dataclass(slots=True)
class _Parse:
    parser: HostParser
    unit: TranslationUnit | None = None
    input: object = None
    headers: tuple[str, ...] = ()
    revisions: tuple[object, ...] = ()


class _Parses:
    def __init__(self, count: int, *, is_edited: bool) -> None:
        self._count, self._is_edited = count, is_edited
        self._kept: dict[str, _Parse] = {}

    def unit(
        self, path: str, language: HostLanguage, flags: tuple[str, ...], sources: Sources, workspace: Workspace
    ) -> TranslationUnit | None:
        fresh = _Parse(HostParser(path, is_edited=self._is_edited))
        kept = self._kept[path] = self._kept.pop(path, fresh)
        if len(self._kept) > self._count:
            self._kept.pop(next(iter(self._kept))).parser.close()
        given = (language, flags, sources.text(path))
        if kept.revisions != tuple(map(sources.revision, kept.headers)):
            kept.parser.close()  # clang misses a header that is saved twice within a second
        elif kept.unit and kept.input == given:
            return kept.unit
        kept.unit = None
        try:
            kept.unit = kept.parser.parse(language, flags, sources, workspace)
        except ParseError:
            return None
        kept.input, kept.headers = given, tuple(one.path for one in kept.unit.inclusions() if not one.system)
        kept.revisions = tuple(map(sources.revision, kept.headers))
        return kept.unit


host_unit = _Parses(2, is_edited=True).unit
companion_unit = _Parses(MAX_COMPANIONS, is_edited=False).unit
