"""`cl-lsp init`."""

import os
from argparse import Namespace
from pathlib import Path

from cl_lsp.analysis.model.usage import AT_RUN_TIME, FILE_IN_FRONT
from cl_lsp.analysis.queries.checks import Check
from cl_lsp.cli import status, terminal
from cl_lsp.cli.inputs import Input, UnreadableError, gather
from cl_lsp.cli.pool import Pool
from cl_lsp.cli.results import release
from cl_lsp.project.config.drafting import Needs, draft
from cl_lsp.project.config.files import CONFIG_NAME
from cl_lsp.project.resolver import Resolver
from cl_lsp.worker import Worker
from cl_lsp.worker.checking import with_usages
from cl_lsp.worker.guarded import attempt
from cl_lsp.worker.usages import may_hold_opencl


def run(options: Namespace) -> int:
    folder = os.getcwd()
    target = Path(folder, CONFIG_NAME)
    present = Resolver().resolve(str(target)).settings.config_path
    if present or os.path.lexists(target):
        shown = os.path.relpath(present or target)
        raise status.CommandError(f"{shown} already configures this folder, and is left as it is")
    unset = dict.fromkeys(("devices", "defines", "include", "std", "language"))
    files = gather(Namespace(paths=[], force_exclude=False, compile=False, **unset)).files
    with Pool(options.jobs, len(files)) as pool:
        needs = dict(zip((file.path for file in files), pool.map(_needs, files, "Reading"), strict=True))
    try:
        with target.open("x", encoding="utf-8", errors="replace") as file:
            file.write(draft(needs, folder))
    except OSError as error:
        raise status.CommandError(f"{CONFIG_NAME} cannot be written: {error.strerror}") from None
    open_files = sum(found.is_open for found in needs.values())
    ending = f" Fill in its commented lines for {terminal.counted(open_files, 'file')}." if open_files else ""
    print(f"Wrote {CONFIG_NAME}. Choose your devices there.{ending}")
    return status.CLEAN


def _needs(worker: Worker, file: Input) -> Needs:
    """What a host was seen to give is left out: written down, it would hide the host's later changes."""
    try:
        request = file.request()
    except UnreadableError:
        return Needs()
    if not may_hold_opencl(request):
        return Needs()
    request = with_usages(worker, request)
    checked = attempt(worker, request, Check).result
    release(worker, file)
    findings = checked.findings if checked else ()
    guessed = [option for usage in request.usages if not usage.recorded for option, _ in usage.guessed]
    unknown = [name for found in findings if found.code == "missing-define" for name in found.subject.split()]
    unknown += [name for found in findings if found.subject == "run-time defines" for name in found.names]
    absent = [found for found in findings if found.code == "missing-include"]
    return Needs(
        tuple(option[2:] for option in guessed if option.startswith("-D") and not option.endswith(AT_RUN_TIME)),
        tuple(option.removeprefix(FILE_IN_FRONT) for option in guessed if option.startswith(FILE_IN_FRONT)),
        tuple(sorted(set(unknown))),
        tuple(found.subject for found in absent if found.names),
        tuple(found.subject for found in absent if not found.names),
    )
