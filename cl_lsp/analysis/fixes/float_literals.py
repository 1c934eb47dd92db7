"""Makes double literals float, in one expression or in the whole file.

Before:  y = x * 0.5 + 1e-3;
After:   y = x * 0.5f + 1e-3f;
"""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix, Language, Span
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, suffix


def to_float(finding: Finding, context: FixContext) -> Iterator[Fix]:
    edits = _edits_by_place(context)
    own = edits.get(finding.origin or finding.span)
    if not own:
        return
    title = f"Write {own[0].text}" if len(own) == 1 else f"Make the {len(own)} literals of this expression float"
    yield Fix("float-literal", title, own, _are_floats_already(own, context))
    in_file = [one for span, one in edits.items() if span.path == context.unit.path]
    every = tuple(sorted({edit for one in in_file for edit in one}, key=lambda edit: edit.span))
    if len(every) > len(own) and set(own) <= set(every):
        yield Fix(
            "float-literals",
            f"Make all {len(every)} such literals in this file float",
            every,
            _are_floats_already(every, context),
        )


def _are_floats_already(edits: tuple[Edit, ...], context: FixContext) -> bool:
    """Without fp64, an OpenCL compiler takes the literals as floats. A file that others include may meet fp64 there."""
    unit, devices = context.unit, context.part.context.settings.devices
    if unit.language is not Language.OPENCL or any(device.fp64 is not False for device in devices):
        return False
    if any(edit.span.path != unit.path for edit in edits):
        return False
    return context.embedded or not any(suffix(path) in OPENCL_SUFFIXES for path in context.includers(unit.path))


def _edits_by_place(context: FixContext) -> dict[Span, tuple[Edit, ...]]:
    """For each fp64 finding that can be mended. All that one macro expands to stands at its name."""
    shown = {one.origin or one.span for one in context.part.findings if one.code == "fp64"}
    found: dict[Span, tuple[Edit, ...]] = {}
    for function in context.unit.functions.values():
        for use in function.doubles:
            if use.edits and use.span in shown:
                found[use.span] = tuple(dict.fromkeys((*found.get(use.span, ()), *use.edits)))
    return found


FIXER = Fixer(codes=("fp64",), for_finding=to_float)
