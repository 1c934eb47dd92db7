"""A file's kernels as one host builds them."""

import re
from dataclasses import replace
from functools import cached_property

from cl_lsp.analysis.frontend.host import HostReader
from cl_lsp.analysis.frontend.host.conditionals import Conditionals
from cl_lsp.analysis.frontend.includes import has_opencl_keywords
from cl_lsp.analysis.frontend.programs import programs
from cl_lsp.analysis.model import Kernel, Severity, Span, Unit
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.text.masking import code_only
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace

_DEVICE_MACRO = re.compile(r"cl_\w+|__\w+|FP_FAST_\w+")


class KernelFile:
    """Plain data: the readers are closed as soon as they have read."""

    def __init__(self, request: Request, sources: Sources, workspace: Workspace) -> None:
        self.request = request
        self._sources = sources
        self.units: list[Unit] = []
        self._texts: list[str] = []
        read = set[str]()
        is_opencl = file_kind(request.path) is FileKind.OPENCL or has_opencl_keywords(request.text)
        for reader_type, program in programs(request, sources, workspace):
            if program.embedded or (is_opencl and reader_type is not HostReader):
                reader = reader_type()
                try:
                    self.units.append(reader.read(program))
                    self._texts.append(program.text)
                    read |= reader.dependencies()
                finally:
                    reader.close()
        self.revisions = {path: sources.revision(path) for path in sorted(read - {request.path})}
        self._conditionals: dict[tuple[int, bool], Conditionals] = {}

    def is_current(self, request: Request, sources: Sources) -> bool:
        same = replace(request, overlays=()) == replace(self.request, overlays=())
        return same and all(sources.revision(path) == revision for path, revision in self.revisions.items())

    @cached_property
    def kernels(self) -> tuple[Kernel, ...]:
        return tuple(kernel for unit in self.units for kernel in unit.kernels)

    def steadiness(self, kernel: Kernel, *, options_known: bool) -> tuple[bool, ...] | None:
        """Which parameters are sure to be as they are here. None if there may be more or fewer."""
        position = next(position for position, unit in enumerate(self.units) if kernel in unit.kernels)
        conditionals = self._conditionals_of(position, options_known)
        signature = Span(kernel.extent.path, kernel.extent.start, (kernel.body or kernel.extent).start)
        errors = [one for one in self.units[position].findings if one.severity is Severity.ERROR]
        is_broken = any(signature.touches(one.span) and one.code == "compile" for one in errors)
        written = code_only(self._text(position, signature.path)[signature.start : signature.end])
        has_twin = conditionals.encloses(kernel.span) and self._occurrences(position, kernel.name) > 1
        if is_broken or has_twin or ("#" in written and not options_known):
            return None
        # A macro or a placeholder may stand for any number of parameters.
        parts = re.split(r"[(),]", written)
        if any(len(part.replace("*", " ").split()) == 1 and conditionals.is_unsure(part) for part in parts):
            return None
        return tuple(
            not conditionals.type_varies(argument.layout) and not conditionals.varies(argument.declaration)
            for argument in kernel.arguments
        )

    def cannot_define(self, name: str) -> bool:
        """Whether no build of this file, with any options, has a kernel of this name."""
        for position, unit in enumerate(self.units):
            codes = [code_only(self._text(position, path)) for path in self._paths]
            is_helper = any(function.name == name for function in unit.functions.values())
            if any(one.code == "missing-include" for one in unit.findings) or any("##" in code for code in codes):
                return False
            if self._occurrences(position, name) and not (is_helper and not unit.findings):
                return False
        return bool(self.kernels) and not any(kernel.name.isupper() for kernel in self.kernels)

    @property
    def _paths(self) -> tuple[str, ...]:
        return (self.request.path, *self.revisions)

    def _text(self, position: int, path: str) -> str:
        return self._texts[position] if path == self.request.path else self._sources.text(path) or ""

    def _occurrences(self, position: int, name: str) -> int:
        return sum(len(re.findall(rf"\b{name}\b", code_only(self._text(position, path)))) for path in self._paths)

    def _conditionals_of(self, position: int, options_known: bool) -> Conditionals:
        if (position, options_known) not in self._conditionals:
            settings = self.request.settings
            from_host = {option[2:] for option, _ in settings.host_options}
            unsure = [one.subject for one in self.units[position].findings if one.code == "missing-define"]
            unsure += [re.split(r"[=(]", one)[0] for one in settings.defines if one not in from_host]
            self._conditionals[position, options_known] = Conditionals(
                lambda path: self._text(position, path), self._paths, unsure, _DEVICE_MACRO if options_known else None
            )
        return self._conditionals[position, options_known]
