"""Adds what the host would supply to the configuration.

Before:  __local float tile[TILE];
After:   defines = ["TILE=1"]        (in cl-lsp.toml)
"""

import os
import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.base.edits import apply_edits, difference
from cl_lsp.base.sources import Sources
from cl_lsp.project.config_edits import add_to_list

_FOLDERS_OFFERED = 5


def configure(finding: Finding, context: FixContext) -> Iterator[Fix]:
    if finding.code == "missing-define":
        code = context.code((finding.origin or finding.span).path)
        entries = [_definition(name, code) for name in finding.subject.split()]
        is_guess = any("=" in entry for entry in entries)
        ending = " (then put in the host's value)" if is_guess else ""
        yield from _added("add-define", f"Add {', '.join(entries)}", ending, "defines", entries, context)
    elif os.path.isabs(finding.subject) and os.path.isfile(finding.subject):
        name = os.path.basename(finding.subject)
        yield from _added("add-prelude", f"Add {name}", "", "prelude", [finding.subject], context)
    else:
        program = context.part.program
        for folder in program.workspace.folders_holding(finding.subject, program.path)[:_FOLDERS_OFFERED]:
            shown = os.path.relpath(folder, program.workspace.root)
            yield from _added("add-include", f"Add {shown}", "", "include", [folder], context)


def _definition(name: str, code: str) -> str:
    """With a stand-in value of the kind that its uses call for."""
    uses = re.sub(r"#[ \t]*(?:if|el|error).*", "", code)
    if not re.search(rf"\b{name}\b", uses):
        return name
    if re.search(rf"\b{name}\s+(?:void|\w+\s+\w+\s*\()", uses):
        return f"{name}="  # a qualifier
    as_type = rf"\b{name}\s+[A-Za-z_]|\b(?:const|(?:__)?(?:global|local|constant))\s+{name}\b|\b{name}\s*\*\s*\)"
    return f"{name}=float" if re.search(as_type, re.sub(r"#.*", "", uses)) else f"{name}=1"


def _added(fix_id: str, action: str, ending: str, key: str, entries: list[str], context: FixContext) -> Iterator[Fix]:
    request, sources = context.analysis.request, context.analysis.sources
    path = None
    for entry in entries:
        if edit := add_to_list(request.settings, sources, request.path, key, entry):
            path = edit.span.path
            sources = Sources({**sources.overlays, path: apply_edits(sources.text(path) or "", [edit])})
    if path:
        new = sources.overlays[path]
        start, old_end, new_end = difference(context.analysis.sources.text(path) or "", new)
        title = f"{action} to `{key}` in {os.path.basename(path)}{ending}"
        yield Fix(fix_id, title, (Edit(Span(path, start, old_end), new[start:new_end]),))


FIXER = Fixer(codes=("missing-define", "missing-include"), for_finding=configure)
