"""Finding what hosts do with a kernel file. Each host is a query of its own, so its failure costs only its usage."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries.hosts import FindHosts, ReadUsage
from cl_lsp.base.cache import Cache
from cl_lsp.worker import limits
from cl_lsp.worker.process import AnalysisFailure, Runner

_failures = Cache[str, Usage]()  # by host, so that one which hangs is not waited for once for each kernel file


def can_have_hosts(request: Request) -> bool:
    is_small = len(request.text) <= limits.MAX_CHARACTERS
    return is_small and request.settings.root is not None and limits.is_opencl(request)


def find_usages(
    runner: Runner, request: Request, on_progress: Callable[[int, int], object] = lambda _done, _total: None
) -> tuple[Usage, ...]:
    """Returns what goes into `Request.usages`. `on_progress` hears how many files are searched, and of how many."""
    if not can_have_hosts(request):
        return ()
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
