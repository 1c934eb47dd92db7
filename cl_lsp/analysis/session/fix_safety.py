"""A fix is judged on one program. It stays safe only if no other program can be reading the text that it edits."""

from dataclasses import replace

from cl_lsp.analysis.fixes.choice import is_inside
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.includes import has_opencl_keywords
from cl_lsp.analysis.model import Fix, Language
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, FileKind, file_kind, suffix


def with_safety_checked(fix: Fix, context: FixContext) -> Fix:
    if fix.safe and any(_may_serve_others(path, context) for path in {edit.span.path for edit in fix.edits}):
        return replace(fix, safe=False)
    return fix


def _may_serve_others(path: str, context: FixContext) -> bool:
    program = context.part.program
    if path != program.path and not is_inside(path, program.workspace.root):
        return True
    if context.unit.language is Language.SYCL:
        return False  # its safe fixes edit one lambda, and look out for templates themselves
    if program.embedded and path == program.path:
        return False
    text = context.analysis.sources.text(path) or ""
    if unwrapped(text):
        return False  # to a host, it is a string
    # The workspace does not list every host. But no host compiles OpenCL's keywords without going out of its way.
    if file_kind(path) is FileKind.HEADER or not has_opencl_keywords(text):
        return True
    return any(suffix(includer) not in OPENCL_SUFFIXES for includer in context.includers(path))
