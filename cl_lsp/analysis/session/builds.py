"""Reading a file once for each way in which its hosts build it, and saying which build a finding is about."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cl_lsp.analysis.frontend.analysed import Part
from cl_lsp.analysis.frontend.includes import reachable_headers
from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.analysis.linking.builds.settings import with_options
from cl_lsp.analysis.linking.builds.variants import MAX_VARIANTS, Variant, variants
from cl_lsp.analysis.model import Finding, Related, Severity, Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import FILE_IN_FRONT, TEXT_IN_FRONT, Usage
from cl_lsp.analysis.session.planning import libclang_fault, programs
from cl_lsp.base.finding import NOT_CHECKED, not_checked
from cl_lsp.base.sources import Sources
from cl_lsp.project.workspace import Workspace

_OPTIONS_NAMED = 4


class Planned(NamedTuple):
    reader_type: ReaderType
    program: Program
    variant: Variant


def planned_builds(
    request: Request, usages: Sequence[Usage], sources: Sources, workspace: Workspace
) -> tuple[list[Planned], list[Finding]]:
    """Returns the programs to read, and notes on the builds that are left out."""

    @cache
    def texts() -> list[str]:
        options = tuple(option for usage in usages for found in (*usage.option_sets, usage.guessed) for option in found)
        settings = with_options(request.settings, options)
        whole = Program(request.path, request.text, settings, settings.devices, sources, workspace)
        paths = (request.path, *settings.prelude, *reachable_headers(whole).headers)
        return [*map(whole.text_of, paths), *dict(settings.host_texts).values()]

    found = variants(usages, request.settings.defines, lambda macro: any(macro in text for text in texts()))
    planned, has_clang = [], not libclang_fault(request)
    for variant in found[:MAX_VARIANTS]:
        settings = with_options(request.settings, variant.options)
        seen = Sources({**sources.overlays, **dict(settings.host_texts)}) if settings.host_texts else sources
        built = programs(replace(request, settings=settings), seen, workspace, has_clang=has_clang)
        planned += [Planned(reader_type, program, variant) for reader_type, program in built]
    message = (
        f"the hosts build this file in {len(found)} ways, and only the first {MAX_VARIANTS} are checked. "
        "To check another, put its values under `defines` in cl-lsp.toml."
    )
    notes = [not_checked(Span(request.path, 0, 0), "builds", message)] if len(found) > MAX_VARIANTS else []
    return planned, notes + [_damaged(usage, request.path) for usage in usages if usage.damage and planned]


def _damaged(record: Usage, path: str) -> Finding:
    name = os.path.relpath(record.origin, os.path.dirname(path))
    message = f"{name} is not used, since {record.damage}. Run `cl-lsp record` again, or delete it."
    related = (Related(Span(record.origin, 0, 0), "the record"),)
    return replace(not_checked(Span(path, 0, 0), "record", message), severity=Severity.ERROR, related=related)


def with_build_names(parts: tuple[Part, ...], planned: list[Planned]) -> tuple[Part, ...]:
    """Adds the first build that draws a finding to its message, unless all builds draw it."""
    builds = list({id(plan.variant): plan.variant for plan in planned}.values())
    if len(builds) < 2:
        return parts
    drawn: dict[tuple[Span, str, str], dict[int, Variant]] = {}
    for part, plan in zip(parts, planned, strict=True):
        for finding in part.findings:
            drawn.setdefault((finding.span, finding.code, finding.message), {})[id(plan.variant)] = plan.variant

    def named(finding: Finding) -> Finding:
        drawing = list(drawn[finding.span, finding.code, finding.message].values())
        is_general = len(drawing) == len(builds) or finding.code == NOT_CHECKED
        return finding if is_general else _named(finding, drawing[0], builds)

    return tuple(replace(part, findings=tuple(map(named, part.findings))) for part in parts)


def _named(finding: Finding, build: Variant, builds: list[Variant]) -> Finding:
    options = build.own_options or next(other.own_options for other in builds if other.own_options)
    words = " ".join(_worded(option) for option, _ in options[:_OPTIONS_NAMED])
    words += " and more" if len(options) > _OPTIONS_NAMED else ""
    ending = f"(In the build {'with' if build.own_options else 'without'} {words}.)"
    related = (Related(span, f"the host gives {_worded(option)} here") for option, span in options[:_OPTIONS_NAMED])
    return replace(finding, message=f"{finding.message} {ending}", related=(*finding.related, *related))


def _worded(option: str) -> str:
    if option.startswith(FILE_IN_FRONT):
        return f"{os.path.basename(option)} in front"
    return "the host's text in front" if option.startswith(TEXT_IN_FRONT) else option
