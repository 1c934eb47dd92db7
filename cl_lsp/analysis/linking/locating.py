"""From a host's program to the files that it is built from, going by text alone."""

import os
import re
from typing import NamedTuple

from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.search.outline import entry, outline
from cl_lsp.analysis.model.host import FILE, HOLE, Host, KernelObject, Text
from cl_lsp.base.cache import Cache
from cl_lsp.base.lexer import without_comments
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


_homes = Cache[str, dict[KernelObject, Home]]()  # by host: each of its kernel files asks for them


def homes(host: Host, index: Index, sources: Sources) -> dict[KernelObject, Home]:
    """Returns where each of a host's kernels must be, as far as that is known."""
    revision = (
        host.kernels,
        index.revision,
        dict(sources.overlays) if len(sources.overlays) > 1 else index.kernel_names(sources),
    )
    if (kept := _homes.get(host.path, revision)) is None:
        locator = Locator(host.path, index, sources)
        found = {kernel: home for kernel in host.kernels if (home := locator.home(kernel))}
        kept = _homes.put(host.path, found, revision, size=500 * len(host.kernels))
    return kept


def candidates(kernel_file: str, index: Index, sources: Sources, only: str = "") -> list[str]:
    """Returns the hosts that name a kernel file, or a kernel that only it defines; the closest first.

    With `only`, a host that does not name the file must have that kernel's name.
    """
    hosts = index.hosts(sources)
    names = (
        {name for name in entry(kernel_file, sources).kernels if index.defining(name, sources) == [kernel_file]}
        if hosts
        else set()
    )
    found = []
    for path in hosts:
        own = outline(path, sources)
        is_named = Locator(path, index, sources).is_named_in(path, kernel_file)
        has_a_name = not (names.isdisjoint(own.quoted) and names.isdisjoint(own.words))
        if path == kernel_file or is_named or (has_a_name and (not only or only in own.quoted or only in own.words)):
            found.append(path)
    return closest_first(found, kernel_file)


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
                _file_name(written) != os.path.basename(defining[0]) for written in source.files
            )
            return built if names_others and self._is_anothers(defining[0]) else Home(tuple(defining), by_name=True)
        others = [] if kernel.span.path in defining else defining
        if len(named := [path for path in others if self.is_named_in(kernel.span.path, path)]) == 1:
            return Home(tuple(named), by_name=True)
        places = (self._index.defining(name, self._sources) for name in kernel.siblings if defining or not built)
        shared = {paths[0] for paths in places if len(paths) == 1}
        if len(shared := shared.intersection(defining) if defining else shared) == 1:  # a macro may make its name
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
        hosts = self._index.hosts(self._sources)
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
        is_whole = not _INCLUDE.sub("", source.value).replace(FILE, "").strip() and not source.rewritten
        is_borrowed = any(self._is_anothers(path) for path, is_exact in filter(None, found) if not is_exact)
        is_sure = is_whole and all(file and file[1] for file in found)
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
            if matches := [path for path in self._index.workspace.listing.named(parts[-1]) if path.endswith(wanted)]:
                return self._clearly_closest(matches)
        return None

    def is_named_in(self, host: str, path: str) -> bool:
        """Whether a host has a string that leads to this file, or the variable that `xxd -i` or OpenCV makes of it."""
        stem, suffix = os.path.splitext(os.path.basename(path))
        if file_kind(path) is not FileKind.OPENCL:
            return False
        own = outline(host, self._sources)
        if f"{stem}_{suffix[1:]}" in own.words or f"{stem}_oclsrc" in own.words:
            return True
        if stem.partition(".")[0] not in own.quoted:
            return False
        text = self._sources.text(host) or ""
        text = text if file_kind(host) is FileKind.PYTHON else without_comments(text)
        written = set()
        for match in re.finditer(rf"""{re.escape(stem)}(?:{re.escape(suffix)})?["']""", text):
            if folder := _OPENING_OF_PATH.search(text[max(0, match.start() - _MAX_PATH) : match.start()]):
                written.add(folder[1] + stem)
        return any((self.file(name + suffix) or ("",))[0] == path for name in written)

    def _is_anothers(self, path: str) -> bool:
        """Whether a host that lies closer to the file names it."""
        stem, depth = os.path.basename(path).partition(".")[0], shared_depth(path, self._host)
        closer = (other for other in self._index.hosts(self._sources) if shared_depth(path, other) > depth)
        return any(stem in outline(other, self._sources).quoted for other in closer)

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
    """A file's name does not count."""
    return word in text and re.search(rf"\b{word}\b(?!\.\w)", text) is not None
