"""`check --fix` and `check --diff`, over all the files."""

import os
from argparse import Namespace
from collections.abc import Mapping
from typing import NamedTuple

from cl_lsp.analysis.fixes.choice import usable_fixes
from cl_lsp.cli import terminal
from cl_lsp.cli.fixing.diffs import print_diff
from cl_lsp.cli.fixing.draft import Applied, Draft
from cl_lsp.cli.fixing.rounds import MAX_ROUNDS, FileFixer
from cl_lsp.cli.inputs import UnreadableError, gather
from cl_lsp.cli.places import Places
from cl_lsp.cli.pool import Pool, progress_bar
from cl_lsp.cli.results import FileResult, check_file, release
from cl_lsp.cli.terminal import counted
from cl_lsp.project.resolver import Problem

_MAX_PASSES = 5


class Fixed(NamedTuple):
    results: list[FileResult]  # of the files as they are now
    fixes: list[Applied]
    failures: list[Problem]


def apply_fixes(pool: Pool, results: list[FileResult], options: Namespace) -> Fixed:
    """A fix to a header or to the configuration can bring out more to fix elsewhere, hence the passes."""
    fixes: list[Applied] = []
    failures: list[Problem] = []
    pending = results
    for _ in range(_MAX_PASSES):
        draft, unsettled = _draft_fixes(pool, pending, unsafe=options.unsafe_fixes)
        saved, applied, unsaved = _save(draft)
        fixes, failures = fixes + applied, [*failures, *unsettled, *unsaved]
        if not saved:
            break
        files = {file.path: file for file in gather(options).files}
        stale = [
            files.get(old.file.path, old.file)
            for old in results
            if old.file != files.get(old.file.path) or not saved.isdisjoint((old.file.path, *old.dependencies))
        ]
        pending = pool.map(check_file, stale, "Checking again")
        results = list({result.file.path: result for result in (*results, *pending)}.values())
        if unsaved:
            break
    return Fixed(results, fixes, list(dict.fromkeys(failures)))


def print_fixes(pool: Pool, results: list[FileResult], given: Mapping[str, str], *, unsafe: bool) -> list[Problem]:
    draft, failures = _draft_fixes(pool, results, unsafe=unsafe)
    places = Places(given, {})
    for path in sorted(draft.texts):
        print_diff(places.name(path), draft.original(path), draft.texts[path])
    fixes = [applied for change in draft.changes for applied in change.fixes]
    tell_unsafe(fixes, places)
    terminal.note(f"Would apply {counted(len(fixes), 'fix', 'fixes')} in {counted(len(draft.texts), 'file')}.")
    return failures


def tell_unsafe(fixes: list[Applied], places: Places) -> None:
    """Prints the titles of the unsafe fixes, since those say what changes, and which hosts must follow."""
    for path, fix in fixes:
        if not fix.safe:
            terminal.note(f"{places.name(path)}: {fix.title}")


def _draft_fixes(pool: Pool, results: list[FileResult], *, unsafe: bool) -> tuple[Draft, list[Problem]]:
    """One file after another, since their fixes may meet in a header."""
    files = [
        result.file for result in results if any(usable_fixes(finding, unsafe=unsafe) for finding in result.findings)
    ]
    draft, failures = Draft(), []
    with pool.worker() as worker, progress_bar("Fixing", len(files)) as advance:
        for file in files:
            fixer = FileFixer(worker, file, draft, unsafe=unsafe)
            try:
                if not fixer.settle():
                    message = f"there is more to fix after {MAX_ROUNDS} rounds; run the command again"
                    failures.append(Problem(file.path, "", None, message, is_error=False))
            except UnreadableError as error:
                failures.append(Problem(file.path, "", None, f"not fixed: a file that a fix edits {error}"))
            for path in sorted(fixer.outside):
                message = f"not fixed: {os.path.realpath(path)} is outside the project's root"
                failures.append(Problem(file.path, "", None, message, is_error=False))
            release(worker, file)
            advance()
    return draft, failures


def _save(draft: Draft) -> tuple[set[str], list[Applied], list[Problem]]:
    saved: set[str] = set()
    fixes: list[Applied] = []
    failures = []
    for change in draft.changes:
        try:
            draft.save(change)
        except OSError as error:
            others = ", ".join(os.path.basename(path) for path in sorted(change.paths - {error.filename}))
            subject = f"not fixed, nor {others}" if others else "not fixed"
            failures.append(Problem(error.filename, "", None, f"{subject}: {error.strerror}"))
        else:
            saved |= change.paths
            fixes += change.fixes
    return saved, fixes, failures
