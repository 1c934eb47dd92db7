"""The files that a project may put in front of a kernel file."""

import os
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from cl_lsp.analysis.frontend.includes import KERNEL_DEFINITION
from cl_lsp.analysis.frontend.opencl.diagnostics.neighbours import defined_in, fewest_suppliers, words_in
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.cache import per_file
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix
from cl_lsp.project.listing import closest_first

_HOSTS_SEARCHED = 2000
_LISTS_TRIED = 2
_INCLUDE_LINE = re.compile(r"#[ \t]*include.*")
_JOINS_FILES = re.compile(r"\b(?:cat|sed|awk|xxd)\s.*>|\bfile\s*\(\s*READ\b")
_FILE_NAME = re.compile(r"([\w.+-]+\.\w+)[\"'>]")


def preludes(program: Program, names: set[str], candidates: list[str], taken: list[str]) -> Iterator[list[str]]:
    """Yields lists of files that define some of the missing `names`, to stand in place of those `taken`."""
    sources = program.sources
    defining = [path for path in candidates if names & defined_in(path, sources)]
    if not defining:
        return
    if not taken and not program.embedded:
        yield from [files for files in _listed_before(program) if not set(files).isdisjoint(defining)][:_LISTS_TRIED]
    scripted = set(joined_by_scripts(program))
    joined = [path for path in defining if path in scripted or _is_joined(path, program)]
    suppliers = list(fewest_suppliers(sorted(names), joined, sources))
    for more in [suppliers, *([path] for path in suppliers)] if suppliers else ():
        yield _in_order([*taken, *more], sources)


def joined_by_scripts(program: Program) -> list[str]:
    """Returns the kernel files and headers that a build script names beside this one, if it writes files into one."""
    name, listing = os.path.basename(program.path), program.workspace.listing
    lists = (_joined_names(script, program.sources) for script in listing.build_scripts[:_HOSTS_SEARCHED])
    names = dict.fromkeys(other for names in lists if name in names for other in names if other != name)
    return [closest_first(listing.named(other), program.path)[0] for other in names if listing.named(other)]


@per_file(weight=0.05)
def _joined_names(_path: str, script: str) -> list[str]:
    names = re.findall(r"\w[\w.+-]*+", script) if _JOINS_FILES.search(script) else ()
    return [name for name in dict.fromkeys(names) if suffix(name) in OPENCL_SUFFIXES | HEADER_SUFFIXES]


def headers_read_by_hosts(program: Program) -> Iterator[str]:
    """Yields the headers that this file's hosts name in strings, and so may read as they read kernel files."""
    name, listing = os.path.basename(program.path), program.workspace.listing
    for host in (host for host in _hosts(program) if _stem(name) in words_in(host, program.sources)):
        names = _FILE_NAME.findall(_INCLUDE_LINE.sub("", program.sources.text(host) or ""))
        headers = (other for other in names if suffix(other) in HEADER_SUFFIXES) if name in names else ()
        yield from (path for header in headers for path in closest_first(listing.named(header), program.path)[:1])


def _listed_before(program: Program) -> Iterator[list[str]]:
    """Yields the kernel files that a host names before this one, in one statement or list."""
    name, listing = os.path.basename(program.path), program.workspace.listing
    for host in _hosts(program):
        text = program.sources.text(host) or "" if _stem(name) in words_in(host, program.sources) else ""
        for mention in (found for found in _FILE_NAME.finditer(text) if found[1] == name):
            start = max(text.rfind(mark, 0, mention.start()) for mark in ";=[{")
            names = [found for found in _FILE_NAME.findall(text, start + 1, mention.start()) if listing.named(found)]
            yield [
                closest_first(listing.named(found), program.path)[0] for found in dict.fromkeys(names) if found != name
            ]


def _is_joined(library: str, program: Program) -> bool:
    """Whether the project shows that a file is put in front of others, rather than that this one forgot an include."""
    graph, sources = program.workspace.includes, program.sources
    is_part = not program.embedded and any(graph.includers(program.path, OPENCL_SUFFIXES))
    has_kernel = bool(KERNEL_DEFINITION.search(sources.text(library) or ""))
    if is_part and not has_kernel:
        return True
    if has_kernel or any(graph.includers(library, OPENCL_SUFFIXES)):
        wanted = {_stem(library)} if program.embedded else {_stem(library), _stem(program.path)}
    else:
        wanted = {_stem(library)}
    hosts = [program.path] if program.embedded and has_kernel else _hosts(program)
    return any(host != library and wanted <= words_in(host, sources) for host in hosts)


def _hosts(program: Program) -> list[str]:
    paths = [path for path in program.workspace.files() if suffix(path) not in OPENCL_SUFFIXES]
    return closest_first(paths, program.path)[:_HOSTS_SEARCHED]


def _stem(path: str) -> str:
    return re.split(r"\W", os.path.splitext(os.path.basename(path))[0])[-1]


def _in_order(paths: list[str], sources: Sources) -> list[str]:
    """Puts each file behind those whose names it uses."""

    def needs(path: str, other: str) -> bool:
        return bool((words_in(path, sources) - defined_in(path, sources)) & defined_in(other, sources))

    try:
        graph = {path: [other for other in paths if needs(path, other)] for path in paths}
        return list(TopologicalSorter(graph).static_order())
    except CycleError:
        return sorted(paths, key=lambda path: (sum(needs(path, other) for other in paths), path))
