"""From a host's program to the files that it is built from, going by text alone."""

import os
import re
from typing import NamedTuple

from cl_lsp.analysis.linking.search.index import Index
from cl_lsp.analysis.model.host import FILE, HOLE, KernelObject, Text
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.listing import closest_first, shared_depth
from cl_lsp.project.roots import ancestors

_INCLUDE = re.compile(r'#\s*include\s*["<]([^">\s]+\.cl)[">]')
_OPENING_OF_PATH = re.compile(r"""["']((?:[^"'\s]*[/:\\])?)\Z""")
_MAX_ALTERNATIVES = 3
_MAX_PATH = 200
_PACKAGE = re.compile(r"^\w{2,}:")  # `package:folder/file.cl`


class Home(NamedTuple):
    """Where a kernel object's kernel must be."""

    files: tuple[str, ...]  # compiled one after the other; or the one file whose string holds it
    by_name: bool = False
    sure: bool = False  # the program is these files and nothing else
    is_borrowed: bool = False  # the file that the host names is not there, and this one belongs with another host
    alternatives: tuple[str, ...] = ()  # other files that define the name, and are as likely


class Locator:
    def __init__(self, host: str, index: Index, sources: Sources) -> None:
        self._host = host
        self._index = index
        self._sources = sources

    def home(self, kernel: KernelObject) -> Home | None:
        source = kernel.build.source
        if _has_word(source.value, kernel.name):
            naming = [span for span in source.literals if kernel.name in self._sources.slice(span)]
            holders = [span.path for span in naming or source.literals]
            return Home(tuple(holders[:1]), sure=source.is_plain) if holders else None
        if source.is_plain and "kernel" in source.value and "#include" not in source.value and source.literals:
            return Home((source.literals[0].path,), sure=True)
        built = self.files_of(source)
        if built and (built.sure or any(self._mentions(path, kernel.name) for path in built.files)):
            return built
        defining = self._index.defining(kernel.name, self._sources)
        if len(defining) == 1 and self._index.is_complete:
            names_others = source.files and all(
                _file_name(one) != os.path.basename(defining[0]) for one in source.files
            )
            return built if names_others and self._is_anothers(defining[0]) else Home(tuple(defining), by_name=True)
        creator = "" if kernel.span.path in defining else self._sources.text(kernel.span.path) or ""
        if len(named := [path for path in defining if self.is_named_in(creator, path)]) == 1:
            return Home(tuple(named), by_name=True)
        homes = (self._index.defining(name, self._sources) for name in kernel.siblings if defining)
        if len(shared := {paths[0] for paths in homes if len(paths) == 1}.intersection(defining)) == 1:
            return Home(tuple(shared), by_name=True)
        return self._nearest(defining, kernel) if defining else built

    def _nearest(self, defining: list[str], kernel: KernelObject) -> Home | None:
        """Those in the host's own folder or the one above it, unless they belong with other hosts."""
        if kernel.span.path in defining or not self._index.is_complete:
            return None
        depth = max(shared_depth(path, self._host) for path in defining)
        first, *alternatives = closest_first(
            [path for path in defining if shared_depth(path, self._host) == depth], self._host
        )
        hosts = dict(self._index.hosts(self._sources))
        if (
            depth < self._host.count(os.sep) - 1
            or len(alternatives) > _MAX_ALTERNATIVES
            or any(path in hosts or self._is_anothers(path) for path in (first, *alternatives))
        ):
            return None
        return Home((first,), by_name=True, alternatives=tuple(alternatives))

    def files_of(self, source: Text) -> Home | None:
        names = [*source.files, *_INCLUDE.findall(source.value)]
        found = [self.file(name) for name in names]
        paths = tuple(dict.fromkeys(path for path, _ in filter(None, found)))
        is_whole = not source.value.replace(FILE, "").strip() and not source.rewritten
        is_borrowed = any(self._is_anothers(path) for path, is_exact in filter(None, found) if not is_exact)
        is_sure = is_whole and all(one and one[1] for one in found)
        return Home(paths, sure=is_sure, is_borrowed=is_borrowed) if paths else None

    def file(self, written: str) -> tuple[str, bool] | None:
        """The file that a host means, and whether its name leads there as it is written."""
        tail = _PACKAGE.sub("", written).replace("\\", "/").rpartition(HOLE)[2]
        has_hole = HOLE in written
        relative = tail.lstrip("/") if has_hole else tail
        for folder in self._working_folders():
            path = os.path.normpath(os.path.join(folder, relative))
            if relative and (path in self._sources.overlays or os.path.isfile(path)):
                return path, not has_hole
        parts = [part for part in relative.split("/") if part not in ("", ".", "..")]
        for ending in (parts, parts[-1:]) if parts else ():
            wanted = os.sep + os.sep.join(ending)
            if matches := [path for path in self._index.named(parts[-1]) if path.endswith(wanted)]:
                return self._clearly_closest(matches)
        return None

    def is_named_in(self, text: str, path: str) -> bool:
        """Whether a host's text has a string that leads to this file, or an array that a build step makes of it."""
        stem, suffix = os.path.splitext(os.path.basename(path))
        if file_kind(path) is not FileKind.OPENCL or stem not in text:
            return False
        written = []
        ending = rf"""(?P<quoted>(?:{re.escape(suffix)})?["'])|(?P<array>_(?:cl|source|src))?\b"""
        for match in re.finditer(f"{re.escape(stem)}(?:{ending})", text):
            before = text[max(0, match.start() - _MAX_PATH) : match.start()]
            if match["quoted"] and (folder := _OPENING_OF_PATH.search(before)):
                written.append(folder[1] + stem)
            elif before.endswith(("source_", "src_")) or (match["array"] and not before[-1:].isidentifier()):
                written.append(stem)
        return any((self.file(name + suffix) or ("",))[0] == path for name in set(written))

    def _is_anothers(self, path: str) -> bool:
        """Whether a host that lies closer to the file names it."""
        name, depth = os.path.basename(path), shared_depth(path, self._host)
        hosts = self._index.hosts(self._sources)
        return any(name in entry.text and shared_depth(path, other) > depth for other, entry in hosts)

    def _working_folders(self) -> list[str]:
        root = self._index.workspace.root
        own = os.path.dirname(self._host)
        return [
            own,
            *(folder for folder in ancestors(own) if folder != own and (folder + os.sep).startswith(root + os.sep)),
        ]

    def _clearly_closest(self, paths: list[str]) -> tuple[str, bool] | None:
        first, *others = closest_first(paths, self._host)
        shared = os.path.commonpath([first, self._host])
        return None if others and os.path.commonpath([others[0], self._host]) == shared else (first, False)

    def _mentions(self, path: str, name: str) -> bool:
        return _has_word(self._sources.text(path) or "", name)


def _file_name(written: str) -> str:
    return written.replace("\\", "/").rpartition("/")[2].rpartition(HOLE)[2]


def _has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"\b{word}\b", text) is not None
