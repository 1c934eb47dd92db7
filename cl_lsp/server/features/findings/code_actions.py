"""Quick-fixes, refactorings, and all safe fixes at once."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from cl_lsp.analysis.fixes.choice import compatible, usable_fixes
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.analysis.queries.fixes import Actions, ActionsAt, AddFixes
from cl_lsp.base.finding import Advice
from cl_lsp.server.features.findings.conversion import diagnostic
from cl_lsp.server.features.findings.diagnostics import slow_results
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.client import Client
from cl_lsp.server.scheduling.tasks import CHECK, Result
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files

_QUICK_FIX = types.CodeActionKind.QuickFix.value
_REWRITE = types.CodeActionKind.RefactorRewrite.value
_FIX_ALL = types.CodeActionKind.SourceFixAll.value
_OUR_FIX_ALL = f"{_FIX_ALL}.cl-lsp"
# These change behaviour or an interface, but that is all that their titles promise, so "(unsafe)" would mislead.
_SAY_WHAT_THEY_DO = frozenset(
    {"ignore", "add-parameter", "move-parameter", "remove-parameter", "update-hosts", "pass-argument", "drop-argument"}
)


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX, _REWRITE, _FIX_ALL]))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        document = server.documents.get(params.text_document.uri)
        return await _actions(server, document, params) if document else []


async def _actions(server: Server, document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    only = params.context.only
    start, end = sorted(map(document.snapshot.offset, (params.range.start, params.range.end)))
    actions: list[types.CodeAction] = []
    urgent = bool(params.context.diagnostics or only)  # otherwise the cursor has merely moved
    if _is_wanted(_QUICK_FIX, only) or _is_wanted(_REWRITE, only):
        span = Span(document.path, start, end)
        answer = await server.answers.checked(
            document, lambda request: ActionsAt(request, span, _slow_findings(server, document)), urgent=urgent
        )
        actions += _actions_here(server, answer) if answer else ()
    # Building every fix of a file is too much for each move of the cursor.
    if _is_wanted(_OUR_FIX_ALL, only) and (only or any(action.is_preferred for action in actions)):
        actions += await _fix_all(server, document, _OUR_FIX_ALL if _OUR_FIX_ALL in (only or ()) else _FIX_ALL)
    return [action for action in actions if (action.edit or action.disabled) and _is_wanted(action.kind or "", only)]


def _slow_findings(server: Server, document: Document) -> tuple[Finding, ...]:
    """Returns those that were found in the present text. A fix for an older one would edit the wrong place."""
    present = (slow for slow in slow_results(server, document) if slow.request.text == document.text)
    return tuple(finding for slow in present for finding in slow.value.findings)


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(kind == wanted or kind.startswith(wanted + ".") for wanted in only)


def _actions_here(server: Server, answer: Result[Actions]) -> Iterator[types.CodeAction]:
    offered: dict[tuple[str, tuple[Edit, ...]], types.CodeAction] = {}  # one fix can mend several findings
    for finding in answer.value.findings:
        mended = diagnostic(finding, answer.files, server.client)
        for fix in finding.fixes:
            action = offered.setdefault((fix.id, fix.edits), _action(fix, _QUICK_FIX, answer.files, server.client))
            action.diagnostics = [*(action.diagnostics or ()), mended]
            action.is_preferred = action.is_preferred or fix in usable_fixes(finding)[:1] or None
    yield from offered.values()
    if server.client.capability("text_document.code_action.disabled_support"):
        notes = (note for finding in answer.value.findings for note in finding.related if isinstance(note, Advice))
        for note in notes:
            yield types.CodeAction("Fix by hand", _QUICK_FIX, disabled=types.CodeActionDisabled(note.message))
    yield from (_action(fix, _REWRITE, answer.files, server.client) for fix in answer.value.refactorings)


def _action(fix: Fix, kind: str, files: Files, client: Client) -> types.CodeAction:
    unmarked = fix.safe or fix.id in _SAY_WHAT_THEY_DO or "unsafe" in fix.title.lower()
    title = fix.title if unmarked else f"{fix.title} (unsafe)"
    action = types.CodeAction(title, kind, edit=files.workspace_edit(fix.edits), data={"id": fix.id, "safe": fix.safe})
    if client.tracks_edits and len(paths := {edit.span.path for edit in fix.edits}) > 1:
        action.command = types.Command(title, "cl-lsp.edited", arguments=[files.uri(path) for path in sorted(paths)])
    return action


async def _fix_all(server: Server, document: Document, kind: str) -> list[types.CodeAction]:
    check = await server.scheduler.current(document, CHECK)
    findings = check.value.checked.findings + _slow_findings(server, document) if check else ()
    if not findings:
        return []
    answer = await server.answers.checked(document, lambda request: AddFixes(request, findings), urgent=True)
    offers = map(usable_fixes, answer.value if answer else ())
    edits = [edit for fix in compatible(fixes[0] for fixes in offers if fixes) for edit in fix.edits]
    if not (answer and edits):
        return []
    return [types.CodeAction("Apply all safe cl-lsp fixes", kind, edit=answer.files.workspace_edit(edits))]
