"""Adds what the host would supply to the configuration.

Before:  __local float tile[TILE];
After:   defines = ["TILE=?"]        (in cl-lsp.toml, for a person to fill in)
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.base.edits import apply_edits, difference
from cl_lsp.base.sources import Sources
from cl_lsp.project.config.values import BLANK
from cl_lsp.project.config_edits import add_to_list

_FOLDERS_OFFERED = 5


def configure(finding: Finding, context: FixContext) -> Iterator[Fix]:
    if finding.code == "missing-define":
        code = context.code((finding.origin or finding.span).path)
        entries = [_definition(name, code) for name in finding.subject.split()]
        has_blank = any(entry.endswith(BLANK) for entry in entries)
        ending = " (then put in the host's value)" if has_blank else ""
        fixes = _added("add-define", f"Add {', '.join(entries)}", ending, "defines", entries, context)
        yield from (replace(fix, complete=not has_blank) for fix in fixes)
    elif os.path.isabs(finding.subject) and os.path.isfile(finding.subject):
        name = os.path.basename(finding.subject)
        yield from _added("add-prelude", f"Add {name}", "", "prelude", [finding.subject], context)
    else:
        program = context.part.program
        folders = program.workspace.folders_holding(finding.subject, program.path)
        for folder in folders[:_FOLDERS_OFFERED]:
            shown = os.path.relpath(folder, program.workspace.root)
            fixes = _added("add-include", f"Add {shown}", "", "include", [folder], context)
            yield from (replace(fix, complete=len(folders) == 1) for fix in fixes)  # only a person can choose


def _definition(name: str, code: str) -> str:
    """Leaves a blank for the value, unless the code only asks whether the macro is defined."""
    uses = re.sub(r"#[ \t]*(?:(?:el)?ifn?def|error)\b.*|\bdefined[\s(]*\w+", "", code)
    return f"{name}={BLANK}" if re.search(rf"\b{name}\b", uses) else name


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
