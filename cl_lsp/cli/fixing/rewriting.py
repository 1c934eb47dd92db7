"""`check --fix` and `check --diff`, over all the files."""

from argparse import Namespace
from collections.abc import Mapping
from typing import NamedTuple

from cl_lsp.analysis.fixes.choice import usable_fixes
from cl_lsp.cli import terminal
from cl_lsp.cli.fixing.diffs import print_diff
from cl_lsp.cli.fixing.draft import Draft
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
    fixes: int
    failures: list[Problem]


def apply_fixes(pool: Pool, results: list[FileResult], options: Namespace) -> Fixed:
    """A fix to a header or to the configuration can bring out more to fix elsewhere, hence the passes."""
    fixes, failures = 0, []
    pending = results
    for _ in range(_MAX_PASSES):
        draft, unsettled = _draft_fixes(pool, pending, unsafe=options.unsafe_fixes)
        saved, count, unsaved = _save(draft)
        fixes, failures = fixes + count, [*unsettled, *unsaved]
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
        if failures:
            break
    return Fixed(results, fixes, failures)


def print_fixes(pool: Pool, results: list[FileResult], given: Mapping[str, str], *, unsafe: bool) -> list[Problem]:
    draft, failures = _draft_fixes(pool, results, unsafe=unsafe)
    places = Places(given, {})
    for path in sorted(draft.texts):
        print_diff(places.name(path), draft.original(path), draft.texts[path])
    fixes = counted(sum(change.fixes for change in draft.changes), "fix", "fixes")
    terminal.note(f"Would apply {fixes} in {counted(len(draft.texts), 'file')}.")
    return failures


def _draft_fixes(pool: Pool, results: list[FileResult], *, unsafe: bool) -> tuple[Draft, list[Problem]]:
    """One file after another, since their fixes may meet in a header."""
    files = [result.file for result in results if any(usable_fixes(one, unsafe=unsafe) for one in result.findings)]
    draft, failures = Draft(), []
    with pool.worker() as worker, progress_bar("Fixing", len(files)) as advance:
        for file in files:
            try:
                if not FileFixer(worker, file, draft, unsafe=unsafe).settle():
                    message = f"there is more to fix after {MAX_ROUNDS} rounds; run the command again"
                    failures.append(Problem(file.path, "", None, message, is_error=False))
            except UnreadableError as error:
                failures.append(Problem(file.path, "", None, f"not fixed: a file that a fix edits {error}"))
            release(worker, file)
            advance()
    return draft, failures


def _save(draft: Draft) -> tuple[set[str], int, list[Problem]]:
    saved: set[str] = set()
    fixes, failures = 0, []
    for change in draft.changes:
        try:
            draft.save(change)
        except OSError as error:
            others = f"; nor are {counted(len(change.paths) - 1, 'other file')}" if len(change.paths) > 1 else ""
            failures.append(Problem(error.filename, "", None, f"not fixed: {error.strerror}{others}"))
        else:
            saved |= change.paths
            fixes += change.fixes
    return saved, fixes, failures
