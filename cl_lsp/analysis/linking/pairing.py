"""Finding the kernel behind each of a host's kernel objects."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.analysis.hosts.conditionals import enabling_macros
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.linking.search.index import Index
from cl_lsp.analysis.linking.search.locating import Home, Locator
from cl_lsp.analysis.linking.signatures import Built, Certainty, opencl_programs, string_program
from cl_lsp.analysis.linking.templates import confirmed, is_spelt_out, is_unchanged, laid_out
from cl_lsp.analysis.linking.usage import Options, with_options
from cl_lsp.analysis.model import Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import Host, KernelObject, Link, Linkage, types_in
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.lexer import code_only
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings

_KEPT_PROGRAMS = 128
_DEFINED = re.compile(r"(?:^|\s)-D\s*(\w+)(?![\w\0]|=\S*\0)")


class Pairing:
    """For one request about a host. `kept` outlives it."""

    def __init__(
        self,
        request: Request,
        sources: Sources,
        index: Index,
        kept: dict[object, Built],
        configured: Callable[[str, Request], Settings],
    ) -> None:
        self._request, self._sources, self._index = request, sources, index
        self._kept, self._configured = kept, configured
        self._programs: dict[str, list[tuple[ReaderType, Program]]] = {}
        self._files: set[str] = set()  # that the links depend on

    def linkage(self, host: Host) -> Linkage:
        locator = Locator(host.path, self._index, self._sources)
        links, missing = {}, {}
        self._files.update(host.other_files, (kernel.span.path for kernel in host.kernels))
        for kernel in host.kernels:
            home = locator.home(kernel)
            if home is None or (built := self._built(kernel, home)) is None:
                continue
            if not built.named(kernel.name) and self._is_absent(kernel, home) and built.cannot_define(kernel.name):
                missing.update({} if kernel.span.path in host.companions else {kernel: built.kernels})
                continue
            homes = [home, *(Home((path,), by_name=True) for path in home.rivals)]
            found = [link for one in homes if (link := self._link_in(one, kernel, host))]
            if len(found) == len(homes):
                links[kernel] = reduce(_agreed, found)
        return Linkage(host, links, missing, frozenset(self._files))

    def _link_in(self, home: Home, kernel: KernelObject, host: Host) -> Link | None:
        built, certainty = self._built(kernel, home), _certainty(kernel, home, host)
        if built and not built.named(kernel.name):
            built, certainty = self._built(kernel, home, enabling=True), Certainty()
        named = built.named(kernel.name) if built else []
        return _link(named[0], built, kernel, certainty) if built and len(named) == 1 else None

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

    def _built(self, kernel: KernelObject, home: Home, *, enabling: bool = False) -> Built | None:
        """`enabling` defines the macros that an `#if` around the kernel asks for."""
        self._files.update(home.files)
        defining = [path for path in home.files if self._index.defines(path, kernel.name, self._sources)]
        path = defining[0] if defining else home.files[-1]
        options = certain_options(kernel.build.options, self._request.path, self._index.workspace.root, self._sources)
        settings = self._settings(path, options, home.files[: home.files.index(path)])
        if (chosen := self._program(path, settings, kernel, home)) is None:
            return None
        position, (reader_type, program) = chosen
        if enabling:
            places = list(re.finditer(rf"\bvoid\s+{kernel.name}\s*\(", code := code_only(program.text)))
            if len(places) != 1 or not (macros := enabling_macros(code, places[0].start())):
                return None
            settings = replace(settings, defines=(*settings.defines, *macros))
        program = replace(program, settings=settings)
        key = (path, position, settings.defines, settings.std, settings.prelude)
        kept = self._kept.pop(key, None)
        self._kept[key] = kept if kept and kept.is_current(program) else Built(reader_type, program)
        if len(self._kept) > _KEPT_PROGRAMS:
            del self._kept[next(iter(self._kept))]
        self._files.update(self._kept[key].revisions)
        return self._kept[key]

    def _program(
        self, path: str, settings: Settings, kernel: KernelObject, home: Home
    ) -> tuple[object, tuple[ReaderType, Program]] | None:
        """The program that holds the kernel, after what tells it from the file's others."""
        request = Request(path, self._sources.text(path) or "", settings, portable=self._request.portable)
        if path not in self._programs:
            self._programs[path] = opencl_programs(request, self._sources, self._index.workspace)
        chosen = [pair for pair in enumerate(self._programs[path]) if self._is_source_of(pair[1][1], kernel, home)]
        source = kernel.build.source
        if chosen or home.by_name or not any(span.path == path for span in source.literals):
            return chosen[0] if len(chosen) == 1 else None
        reader_type, program = string_program(
            request, laid_out(path, request.text, source), self._sources, self._index.workspace
        )
        return source.literals, (reader_type, program)

    def _is_source_of(self, program: Program, kernel: KernelObject, home: Home) -> bool:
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

    def _settings(self, path: str, options: Options, in_front: tuple[str, ...]) -> Settings:
        """Here the host has the last word, since it is the host that is checked."""
        own, asked = self._configured(path, self._request), self._request.settings
        built = with_options(Settings(), options)
        return replace(
            own,
            devices=asked.devices[:1],
            defines=(*dict.fromkeys((*own.defines, *asked.defines)), *built.defines),
            include=tuple(dict.fromkeys((*own.include, *asked.include, *built.include))),
            std=built.std or asked.std or own.std,
            prelude=in_front or own.prelude,
            host_options=tuple((option, Span(span.path, 0, 0)) for option, span in options),
        )


def _certainty(kernel: KernelObject, home: Home, host: Host) -> Certainty:
    """A macro that the host ever defines through an option is taken to be defined in no other way."""
    options = kernel.build.options
    deciding = [build.options for build in host.builds] if options.is_plain else [options]
    decided = frozenset(name for one in deciding if not one.rewritten for name in _DEFINED.findall(one.value))
    return Certainty(home.sure and options.is_plain, decided)


def _agreed(first: Link, other: Link) -> Link:
    """What holds whichever of two files the host builds."""
    required = first.required_size if first.required_size == other.required_size else None
    if first.steady is None or other.steady is None or len(first.steady) != len(other.steady):
        return Link(first.kernel, None)
    pairs = list(zip(first.kernel.arguments, other.kernel.arguments, strict=True))
    if any((a.layout.kind is TypeKind.POINTER) != (b.layout.kind is TypeKind.POINTER) for a, b in pairs):
        return Link(first.kernel, None)
    same = (_shape(a.layout) == _shape(b.layout) for a, b in pairs)
    return Link(first.kernel, tuple(map(all, zip(first.steady, other.steady, same, strict=True))), required)


def _shape(layout: Layout) -> list[object]:
    return [(one.name, one.size, one.space, [field.offset for field in one.fields]) for one in types_in(layout)]


def _link(found: Kernel, built: Built, kernel: KernelObject, certainty: Certainty) -> Link:
    source = kernel.build.source
    steady = None if source.rewritten else built.steadiness(found, certainty)
    required = built.required_size(found, certainty) if found.work_group_size else None
    if built.text and kernel.name in source.value and not is_unchanged(built.text, source):
        steady = confirmed(found, steady, built.text, source)
        required = required if is_spelt_out(found.work_group_span, built.text, source) else None
    return Link(found, steady, None if steady is None else required)
