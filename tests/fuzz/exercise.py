"""Mutating a source as typing would, and sending it through all of the analysis."""

import re
from dataclasses import replace

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.queries.checks import Check, Describe, Measure
from cl_lsp.analysis.queries.editing import IndexFile
from cl_lsp.analysis.queries.fixes import ActionsAt
from cl_lsp.base.edits import apply_edits
from cl_lsp.base.sources import Sources
from tests.fixes.harness import apply_and_recompile, compiler_errors

SPLINTERS = [*"{}()[];,*&=<>\"'#\\\n", "/*", "//", "->", "::", "é", "\U0001f600", "\r\n", "\f", "#if 0\n", "#endif\n"]
WORDS = ["double", "long", "bool", "float3", "void", "const", "struct", "auto", "0", "-1", "99999999999", "Unknown"]


def mutated(text, rng):
    """Most mutations of whole words and lines still compile, and so reach the rules and the fixes."""
    for _ in range(rng.randint(1, 2)):
        words = list(re.finditer(r"\w+", text))
        lines = text.splitlines(keepends=True)
        if not words:
            break
        choice, word, at = rng.random(), rng.choice(words), rng.randrange(len(text))
        if choice < 0.3:
            text = text[: word.start()] + rng.choice([rng.choice(words)[0], rng.choice(WORDS)]) + text[word.end() :]
        elif choice < 0.5:
            lines.insert(rng.randrange(len(lines)), rng.choice(lines))
            text = "".join(lines)
        elif choice < 0.6:
            del lines[rng.randrange(len(lines))]
            text = "".join(lines)
        elif choice < 0.75:
            text = text[: word.end()] + rng.choice([" /* é */ ", " // note\n", "\r\n\t"]) + text[word.end() :]
        elif choice < 0.9:
            text = text[:at] + rng.choice(SPLINTERS) + text[at:]
        else:
            text = text[:at] + text[at + rng.choice((1, 8, len(text))) :]
    return text


def exercise(session, request):
    """Returns the ids of the fixes that were applied. On a source that compiles, none may bring an error."""
    sources = Sources({**dict(request.overlays), request.path: request.text})
    for finding in session.run(Check(request)).findings:
        assert finding.span.path == request.path
        assert finding.message
        for span in (finding.span, *(one.span for one in finding.related)):
            assert 0 <= span.start <= span.end <= len(sources.text(span.path) or ""), finding
    for query in (Measure, Describe, IndexFile):
        session.run(query(request))

    actions = session.run(ActionsAt(request, Span(request.path, 0, len(request.text))))
    fixes = [*(fix for finding in actions.findings for fix in finding.fixes), *actions.refactorings]
    compiles = not compiler_errors(session.analyse(request))
    for fix in fixes:
        if compiles:
            apply_and_recompile(session, request, fix)
        else:
            own = [edit for edit in fix.edits if edit.span.path == request.path]
            assert all(0 <= edit.span.start <= edit.span.end <= len(request.text) for edit in own), fix
            session.run(Check(replace(request, text=apply_edits(request.text, own))))
    session.run(Check(replace(request, portable=True)))
    return {fix.id for fix in fixes}
