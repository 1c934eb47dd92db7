"""`cl-lsp record`."""

import os
import tempfile
from argparse import Namespace
from pathlib import Path

from cl_lsp.base.saving import Replacement, replace_files
from cl_lsp.cli import status, terminal
from cl_lsp.project.listing import Listing
from cl_lsp.project.record import RECORD_NAME, record_text
from cl_lsp.project.resolver import Resolver
from cl_lsp.recording.journal import Journal, read_journal
from cl_lsp.recording.placing import as_record
from cl_lsp.recording.running import CannotRecord, build_spy, run_watched

_NOT_ATTACHED = (
    "the recorder could not attach to '{}', so nothing was recorded. That happens where a program is linked "
    "statically, changes its user, or is built for another architecture."
)
_NOTHING_SEEN = (
    "'{}' built no OpenCL program that the recorder saw, so nothing was recorded. If it opens OpenCL with dlopen, "
    "it needs a loader that supports layers, such as ocl-icd 2.3. A wrapper must pass its environment on."
)


def run(options: Namespace) -> int:
    command = options.program[1:] if options.program[:1] == ["--"] else options.program
    if not command:
        raise status.CommandError("name the program to run, as in: cl-lsp record -- ./app --size 64")
    if not os.access(".", os.W_OK):
        raise status.CommandError(f"{RECORD_NAME} cannot be written: the working directory is read-only")
    with tempfile.TemporaryDirectory(prefix="cl-lsp-") as scratch:
        lines = Path(scratch, "journal")
        lines.touch()
        try:
            exit_status = run_watched(command, build_spy(Path(scratch)), lines)
        except CannotRecord as error:
            raise status.CommandError(str(error)) from None
        journal = read_journal(lines.read_bytes())
    if journal.builds:
        _save(journal)
    else:
        terminal.tell("warning", (_NOTHING_SEEN if journal.attached else _NOT_ATTACHED).format(command[0]))
    return exit_status


def _save(journal: Journal) -> None:
    folder = os.getcwd()
    file = Path(folder, RECORD_NAME)
    root = Resolver().resolve(str(file)).settings.root
    record = as_record(journal, folder, Listing(root or folder, deep=root is not None).files)
    replace_files({str(file): Replacement(file.read_bytes() if file.exists() else None, record_text(record).encode())})
    kernels = {launch.kernel for program in record.programs for launch in program.launches}
    programs = terminal.counted(len(record.programs), "program")
    terminal.tell("note", f"wrote {RECORD_NAME}: {programs}, {terminal.counted(len(kernels), 'kernel')} launched")
    if journal.overflowed:
        terminal.tell("warning", "the program built more than 64 MB of sources, and what came after is not recorded")
