"""Finding the kernel behind each of a host's kernel objects."""

import os
import re
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Protocol

from cl_lsp.analysis.hosts.conditionals import enabling_macros
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.search.outline import entry
from cl_lsp.analysis.linking.locating import Home, Locator
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.linking.signatures import Certainty, KernelSource, Signatures
from cl_lsp.analysis.linking.templates import confirmed, is_spelt_out, is_unchanged
from cl_lsp.analysis.model import Kernel, Layout, TypeKind
from cl_lsp.analysis.model.host import HOLE, Host, KernelObject, Link, Linkage, Text, types_in
from cl_lsp.analysis.model.usage import Options
from cl_lsp.base.lexer import code_only, includes
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings

_DEFINED = re.compile(r"(?:^|\s)-D\s*(\w+)(?![\w\0]|=\S*\0)")


class KernelFiles(Protocol):
    """The other side of the join. Which programs it is asked for depends on what the host builds."""

    def settings(self, path: str, options: Options, prelude: tuple[str, ...]) -> Settings: ...

    def programs(self, path: str) -> list[KernelSource]: ...

    def assembled(self, path: str, source: Text) -> KernelSource: ...

    def string_with(self, path: str, name: str) -> KernelSource | None: ...

    def signatures(self, source: KernelSource, settings: Settings) -> Signatures: ...


class Pairing:
    def __init__(self, host: Host, files: KernelFiles, index: Index, sources: Sources) -> None:
        self._host, self._files, self._index, self._sources = host, files, index, sources
        self._dependencies = {*host.other_files, *(kernel.span.path for kernel in host.kernels)}
        self._settings = cache(self._build_settings)
        self._certainty = cache(partial(_certainty, host))

    def linkage(self) -> Linkage:
        host = self._host
        locator = Locator(host.path, self._index, self._sources)
        links, missing = {}, {}
        for kernel in host.kernels:
            home = locator.home(kernel)
            if home is None or (built := self._built(kernel, home)) is None:
                continue
            if not built.named(kernel.name) and self._is_absent(kernel, home) and built.cannot_define(kernel.name):
                if kernel.span.path not in host.companions:
                    missing[kernel] = built.kernels
                continue
            homes = [home, *(Home((path,), by_name=True) for path in home.alternatives)]
            found = [link for possible in homes if (link := self._link_in(possible, kernel))]
            if len(found) == len(homes):
                links[kernel] = reduce(_joined, found)
            elif link := self._link_in_part(home, kernel):
                links[kernel] = link
        return Linkage(host, links, missing, frozenset(self._dependencies))

    def _link_in(self, home: Home, kernel: KernelObject) -> Link | None:
        built, certainty = (
            self._built(kernel, home),
            self._certainty(kernel.build.options, kernel.build.source.rewritten, home.sure),
        )
        if built and not built.named(kernel.name):
            built, certainty = self._built(kernel, home, enabling=True), Certainty(replaced=certainty.replaced)
        named = built.named(kernel.name) if built else []
        return _link(named[0], built, kernel, certainty) if built and len(named) == 1 else None

    def _link_in_part(self, home: Home, kernel: KernelObject) -> Link | None:
        """Returns the kernel in the one file that defines it, if the program includes that under a condition."""
        defining = self._index.defining(kernel.name, self._sources)
        written = (include.header for path in home.files for include in includes(self._sources.text(path) or ""))
        if len(defining) == 1 and os.path.basename(defining[0]) in map(os.path.basename, written):
            return self._link_in(Home(tuple(defining), by_name=True), kernel)
        return None

    def _is_absent(self, kernel: KernelObject, home: Home) -> bool:
        """Whether all of the program's source has been seen."""
        source = kernel.build.source
        if (
            home.by_name
            or home.is_borrowed
            or source.rewritten
            or kernel.presumed
            or kernel.name in kernel.build.options.value
        ):
            return False
        if not source.files:
            return home.sure and kernel.name not in source.value
        return home.sure or (len(home.files) == len(source.files) and not source.literals)

    def _built(self, kernel: KernelObject, home: Home, *, enabling: bool = False) -> Signatures | None:
        """Returns the program as the host builds it. `enabling` defines what an `#if` around the kernel asks for."""
        self._dependencies.update(home.files)
        defining = [path for path in home.files if kernel.name in entry(path, self._sources).kernels]
        path = defining[0] if defining else home.files[-1]
        if (program := self._program(path, kernel, home)) is None:
            return None
        settings = self._settings(path, kernel.build.options, home.files[: home.files.index(path)])
        if enabling:
            places = list(re.finditer(rf"\b{kernel.name}\s*\([^;{{}}]*\{{", code_only(program.text)))
            if len(places) != 1 or not (macros := enabling_macros(program.text, places[0].start())):
                return None
            settings = replace(settings, defines=(*settings.defines, *macros))
        built = self._files.signatures(program, settings)
        self._dependencies.update(built.headers)
        return built

    def _build_settings(self, path: str, options: Text, prelude: tuple[str, ...]) -> Settings:
        root = self._index.workspace.root
        return self._files.settings(path, certain_options(options, self._host.path, root, self._sources), prelude)

    def _program(self, path: str, kernel: KernelObject, home: Home) -> KernelSource | None:
        """Returns the file's program that holds the kernel."""
        chosen = [program for program in self._files.programs(path) if self._is_source_of(program, kernel, home)]
        source = kernel.build.source
        if chosen:
            return chosen[0] if len(chosen) == 1 else None
        if home.by_name or not any(span.path == path for span in source.literals):
            return self._files.string_with(path, kernel.name)
        return self._files.assembled(path, source)

    def _is_source_of(self, program: KernelSource, kernel: KernelObject, home: Home) -> bool:
        """Several strings of one file may each define the name. Around a string, a program's text is blank."""
        if not program.embedded:
            return True
        literals = [span for span in kernel.build.source.literals if span.path == program.path and not home.by_name]
        naming = [span for span in literals if kernel.name in self._sources.slice(span)]
        if naming:
            return any(kernel.name in program.text[span.start : span.end] for span in naming)
        if kernel.name in kernel.build.source.value or home.by_name:  # the string comes from a macro
            return kernel.name in program.text
        return any(program.text[span.start : span.end].strip() for span in literals)


def _certainty(host: Host, options: Text, replaced: frozenset[str], is_all_seen: bool) -> Certainty:
    """A macro that the host ever defines through an option is taken to be defined in no other way."""
    deciding = {build.options for build in host.builds} if options.is_plain else [options]
    decided = frozenset(name for text in deciding if not text.rewritten for name in _DEFINED.findall(text.value))
    return Certainty(is_all_seen and options.is_plain, decided, replaced)


def _joined(first: Link, other: Link) -> Link:
    """What holds whichever of two files the host builds."""
    required = first.required_size if first.required_size == other.required_size else None
    if first.stable is None or other.stable is None or len(first.stable) != len(other.stable):
        return Link(first.kernel, None)
    pairs = list(zip(first.kernel.arguments, other.kernel.arguments, strict=True))
    is_pointer = [[argument.layout.kind is TypeKind.POINTER for argument in pair] for pair in pairs]
    of_any_kind = first.of_any_kind.union(index for index, (a, b) in enumerate(is_pointer) if a != b)
    same = (_shape(a.layout) == _shape(b.layout) for a, b in pairs)
    stable = tuple(map(all, zip(first.stable, other.stable, same, strict=True)))
    return Link(first.kernel, stable, required, first.may_take_more or other.may_take_more, of_any_kind)


def _shape(layout: Layout) -> list[object]:
    return [(part.name, part.size, part.space, [field.offset for field in part.fields]) for part in types_in(layout)]


def _link(found: Kernel, built: Signatures, kernel: KernelObject, certainty: Certainty) -> Link:
    source = kernel.build.source
    stable = None if HOLE in source.rewritten else built.stability(found, certainty)
    required = built.required_size(found, certainty) if found.work_group_size else None
    written = built.source.text
    if built.source.embedded and kernel.name in source.value and not is_unchanged(written, source):
        stable = confirmed(found, stable, written, source)
        required = required if is_spelt_out(found.work_group_span, written, source) else None
    return Link(found, stable, None if stable is None else required, built.may_take_more(found, certainty))
