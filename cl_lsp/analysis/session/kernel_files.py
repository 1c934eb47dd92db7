"""Compiling a kernel file as a host builds it, for its signatures."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from cl_lsp.analysis.frontend.embedded.templates import laid_out, strings_around
from cl_lsp.analysis.frontend.includes import has_opencl_keywords
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.hosts.search.outline import calls_api
from cl_lsp.analysis.linking.builds.settings import with_options
from cl_lsp.analysis.linking.signatures import KernelSource, Signatures
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Text
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Options
from cl_lsp.analysis.session.planning import libclang_fault, opencl_reader, programs
from cl_lsp.base.brackets import without_bodies
from cl_lsp.base.cache import Cache
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import stringified
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace

_BYTES_PER_CHARACTER = 30  # of a unit, for each character of its source

_compiled = Cache[object, tuple[Signatures, list[object]]]()  # each with the revisions of its headers


class KernelFiles:
    """The kernel files of the host that a request is about."""

    def __init__(
        self, request: Request, sources: Sources, workspace: Workspace, settings_of: Callable[[str], Settings]
    ) -> None:
        self._request, self._sources, self._workspace = request, sources, workspace
        self._settings_of = settings_of
        self._programs: dict[str, list[KernelSource]] = {}
        self._assembled: dict[tuple[str, Text], KernelSource] = {}

    def settings(self, path: str, options: Options, prelude: tuple[str, ...]) -> Settings:
        """Returns the settings of a build. The host has the last word, since it is the host that is checked."""
        own, asked = self._settings_of(path), self._request.settings
        built = with_options(Settings(), options)
        return replace(
            own,
            devices=asked.devices[:1],
            defines=(*dict.fromkeys((*own.defines, *asked.defines)), *built.defines),
            include=tuple(dict.fromkeys((*own.include, *asked.include, *built.include))),
            std=built.std or asked.std or own.std,
            prelude=prelude or own.prelude,
            host_options=tuple((option, Span(span.path, 0, 0)) for option, span in options),
        )

    def programs(self, path: str) -> list[KernelSource]:
        """Returns the file itself, or each of its strings that holds kernels."""
        if path not in self._programs:
            text, kind = self._sources.text(path) or "", file_kind(path)
            may_be_code = kind is not FileKind.PYTHON and not calls_api(text, kind)
            is_code = kind is FileKind.OPENCL or (may_be_code and has_opencl_keywords(text) and not stringified(text))
            request = Request(path, text, Settings(), language_id="opencl" if is_code else "")
            planned = programs(request, self._sources, self._workspace, has_clang=False)
            self._programs[path] = [
                KernelSource(path, position, program.text, program.embedded)
                for position, (_, program) in enumerate(planned)
                if is_code or program.embedded
            ]
        return self._programs[path]

    def assembled(self, path: str, source: Text) -> KernelSource:
        """Returns the program that the host pieces together from the file's strings."""
        if (path, source) not in self._assembled:
            text = laid_out(path, self._sources.text(path) or "", source)
            self._assembled[path, source] = KernelSource(path, source.literals, text, True)
        return self._assembled[path, source]

    def string_with(self, path: str, name: str) -> KernelSource | None:
        """Returns the statement whose strings define a kernel, for a host that was not seen to build it."""
        source = strings_around(path, self._sources.text(path) or "", name)
        return self.assembled(path, source) if source else None

    def signatures(self, source: KernelSource, settings: Settings) -> Signatures:
        reader_type = opencl_reader(has_clang=not libclang_fault(self._request))
        key = (source.path, source.identity, settings.defines, settings.std, settings.prelude)
        revision = (source.text, settings, reader_type)
        kept = _compiled.get(key, revision)
        if kept and kept[1] == self._revisions(kept[0]):
            return kept[0]
        text = without_bodies(source.text)
        program = Program(
            source.path, text, settings, settings.devices, self._sources, self._workspace, source.embedded
        )
        with closing(reader_type()) as reader:
            unit = reader.read(program)
            headers = {path: program.text_of(path) for path in sorted(reader.dependencies() - {source.path})}
        signatures = Signatures(source, settings, unit, headers)
        size = _BYTES_PER_CHARACTER * len(source.text) + 2 * sum(map(len, headers.values()))
        _compiled.put(key, (signatures, self._revisions(signatures)), revision, size=size)
        return signatures

    def _revisions(self, signatures: Signatures) -> list[object]:
        return [self._sources.revision(path) for path in signatures.headers]
