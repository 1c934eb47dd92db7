"""What the vendors' compilers are given: each program of a file, for each real device."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import prod

from cl_lsp.analysis.budgets.memory import SET_BY_HOST, local_memory, private_memory
from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.frontend.analysed import Analysis, Part
from cl_lsp.analysis.frontend.includes import reachable_headers
from cl_lsp.analysis.frontend.opencl.parsing.surroundings import surroundings
from cl_lsp.analysis.model import Kernel, Language, Severity
from cl_lsp.analysis.model.compiled import Bundle, CompileJob, KernelFacts
from cl_lsp.analysis.model.host import Sizes
from cl_lsp.analysis.model.usage import CODE_OPTIONS
from cl_lsp.base.finding import NOT_CHECKED
from cl_lsp.base.lines import LineIndex


def compile_jobs(analysis: Analysis) -> Iterator[CompileJob]:
    """A kernel that the hosts build in several ways is compiled in the first."""
    seen: set[object] = set()
    builds = Counter(
        (device, kernel.span, kernel.name)
        for part in analysis.parts
        if part.context.unit.language is Language.OPENCL
        for kernel in part.context.unit.kernels
        for device in part.context.devices
    )
    for part in analysis.parts:
        kernels = [_facts(kernel, index, part) for index, kernel in enumerate(part.context.unit.kernels)]
        unknown = [name for found in part.context.unit.findings if found.code == NOT_CHECKED for name in found.names]
        obstacle = f"the host works out '{unknown[0]}' at run time. Put a value under `defines`" if unknown else ""
        for device in (device for device in part.context.devices if device.vendor):
            if fresh := tuple(kernel for kernel in kernels if (device, kernel.span, kernel.name) not in seen):
                seen.update((device, kernel.span, kernel.name) for kernel in fresh)
                fresh = tuple(
                    replace(each, has_other_builds=builds[device, each.span, each.name] > 1) for each in fresh
                )
                yield CompileJob(device, fresh, None if obstacle else _bundle(part), obstacle)


def _bundle(part: Part) -> Bundle | None:
    program, unit = part.program, part.context.unit
    if any(found.severity is Severity.ERROR or found.code.startswith("missing-") for found in unit.findings):
        return None
    if unit.language is Language.SYCL:
        if any(kernel.closure and kernel.closure.unknown for kernel in unit.kernels):
            return None
        settings, paths = program.settings, sorted({program.path, *part.reader.dependencies()})
        guessed = reachable_headers(program).guessed_folders
        files = tuple((path, text) for path in paths if (text := program.sources.text(path)) is not None)
        flags = tuple(flag for flag in settings.flags if not flag.startswith("-cl-"))
        return Bundle(Language.SYCL, (program.path,), files, settings.defines, (*settings.include, *guessed), flags)
    compilation = surroundings(program).compilation(program, Parser())
    settings, texts = compilation.program.settings, {**compilation.files, program.path: program.text}
    tree = reachable_headers(compilation.program)  # the vendor's compiler may take another branch than ours
    paths = sorted({program.path, *part.reader.dependencies(), *tree.headers})
    files = tuple((path, texts[path] if path in texts else program.text_of(path)) for path in paths)
    version = "CL3.0" if unit.std == "CL3.1" else unit.std
    return Bundle(
        Language.OPENCL,
        (*compilation.in_front, program.path),
        files,
        settings.defines,
        (*settings.include, os.path.dirname(program.path), *tree.guessed_folders),
        (f"-cl-std={version}", *(option for option, _ in settings.host_options if option in CODE_OPTIONS)),
    )


def _facts(kernel: Kernel, index: int, part: Part) -> KernelFacts:
    context, written_at = part.context, None
    if kernel.closure:
        path, start, _ = kernel.closure.written_at
        line, column = LineIndex(part.program.text_of(path)).position(start)
        written_at = path, line + 1, column + 1
    launches = (
        (_items(launch.local_size), launch.local_size_span or launch.span) for launch in context.launches(kernel)
    )
    return KernelFacts(
        kernel.name,
        kernel.span,
        index,
        written_at,
        _items(kernel.work_group_size),
        tuple(dict.fromkeys((size, span) for size, span in launches if size)),
        sum(item.bytes or 0 for item in local_memory(kernel, context).items if item.note == SET_BY_HOST),
        private_memory(kernel, context).items,
    )


def _items(size: Sizes | None) -> int | None:
    return prod(filter(None, size)) if size and None not in size else None
