"""Finding what hosts do with a kernel file. Each host is a query of its own, so its failure costs only its usage."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries.hosts import FindHosts, GuessBuild, LacksSomething, ReadRecord, ReadUsage
from cl_lsp.base.cache import Cache
from cl_lsp.project.builds.search import find_record
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.worker import limits
from cl_lsp.worker.process import AnalysisFailure, Runner

_KERNEL = re.compile(r"kernel\s+(?:void|__attribute__)\b|void\s+(?:__)?kernel\s")

_failures = Cache[str, Usage]()  # by host, so that one which hangs is not waited for once for each kernel file


def can_have_usages(request: Request) -> bool:
    if len(request.text) > limits.MAX_CHARACTERS or request.settings.root is None:
        return False
    return may_hold_opencl(request) or find_record(request.path) is not None


def may_hold_opencl(request: Request) -> bool:
    kind = file_kind(request.path, request.language_id)
    return kind in (FileKind.OPENCL, FileKind.HEADER) or holds_kernel(request.text)


def holds_kernel(text: str) -> bool:
    return bool(_KERNEL.search(text))


def find_usages(
    runner: Runner, request: Request, on_progress: Callable[[int, int], object] = lambda _done, _total: None
) -> tuple[Usage, ...]:
    """Returns what goes into `Request.usages`. `on_progress` hears how many files are searched, and of how many."""
    if not can_have_usages(request):
        return ()
    usages = _from_hosts(runner, request, on_progress) if limits.is_opencl(request) else ()
    usages = (*_from_record(runner, request), *usages)
    if not may_hold_opencl(request):
        return usages
    request = replace(request, usages=usages)
    try:
        guessed = runner.run(GuessBuild(request)) if runner.run(LacksSomething(request)) else ()
    except AnalysisFailure:  # the check fails likewise, and says so; or it shows what the file lacks
        return usages
    return (*usages, Usage(request.settings.root or "", guessed=guessed)) if guessed else usages


def _from_record(runner: Runner, request: Request) -> tuple[Usage, ...]:
    record = find_record(request.path)
    try:
        return (runner.run(ReadRecord(request, record)),) if record else ()
    except AnalysisFailure as failure:
        return (Usage(record or "", damage=f"reading it {failure}"),)


def _from_hosts(runner: Runner, request: Request, on_progress: Callable[[int, int], object]) -> tuple[Usage, ...]:
    request = replace(request, portable=False, usages=())  # libclang may fail on the kernels, yet read their hosts
    try:
        while (search := runner.run(FindHosts(request))).searched < search.total:
            on_progress(search.searched, search.total)
    except AnalysisFailure as failure:
        return (Usage(request.settings.root or "", gap=f"the search for hosts {failure}"),)
    usages = [*(_read(runner, request, host) for host in search.hosts), *search.skipped]
    return tuple(usage for usage in usages if usage.option_sets or usage.gap)


def forget_failures(usages: Iterable[Usage]) -> None:
    """Lets these hosts be tried again with the same text, as one of their headers may have been mended."""
    for usage in usages:
        _failures.pop(usage.origin)


def _read(runner: Runner, request: Request, host: str) -> Usage:
    revision = request.sources().revision(host)
    if failed := _failures.get(host, revision):
        return failed
    try:
        return runner.run(ReadUsage(request, host))
    except AnalysisFailure as failure:
        gap = f"its analysis {failure}"
        return _failures.put(host, Usage(host, gap=gap), revision, size=len(gap))
