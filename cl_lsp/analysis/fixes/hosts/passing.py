"""Making one change to a kernel's arguments in every host, and naming those that may pass them out of sight."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.hosts.calls import written_call
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.following import Change, Followed, in_hosts
from cl_lsp.analysis.fixes.hosts.importers import importers
from cl_lsp.analysis.model import Edit, Kernel, Span
from cl_lsp.analysis.model.host import Host, HostLanguage, KernelObject
from cl_lsp.base.lines import line_start
from cl_lsp.base.literals import python_code
from cl_lsp.base.sources import Sources

_ASSIGNED = re.compile(r"\s*[\w.]*?(\w+)\s*=(?!=)")
_RECEIVER = re.compile(r"(\w+)(?:\.set_args?)?\Z")


def in_passing_hosts(kernel: Kernel, context: FixContext, change: Change) -> Followed:
    """`change` is given only the kernel objects whose arguments the host sets."""
    users = context.users(kernel.name)
    set_somewhere = {call.kernel.span for host, _ in users for call in host.sets}
    doubtful = [host.path for host, _ in users if _uses_nameless_kernels(host, context.analysis.sources)]
    others: list[str] = []

    def in_host(host: Host, objects: set[KernelObject]) -> list[Edit]:
        given = objects & {call.kernel for call in host.sets}
        idle = {created for created in objects if created.span not in set_somewhere}
        if host.path in doubtful or not given.isdisjoint(host.untracked):
            raise CannotFollowError
        if idle and not (given and all(_is_only_queried(created, host) for created in idle)):
            raise CannotFollowError  # its arguments are set out of sight
        if host.language is HostLanguage.PYTHON:
            others.extend(_callers_among_importers(host, objects, kernel.name, context))
        return change(host, given) if given else []

    followed = in_hosts(kernel.name, kernel.span, context, in_host)
    return followed._replace(left=tuple(dict.fromkeys((*followed.left, *doubtful, *others))))


def _uses_nameless_kernels(host: Host, sources: Sources) -> bool:
    """Any of them may be the kernel that changes."""
    is_python = host.language is HostLanguage.PYTHON
    return bool(host.unknown_sets) or (is_python and ".all_kernels(" in python_code(sources.text(host.path) or ""))


def _is_only_queried(created: KernelObject, host: Host) -> bool:
    """As one that is made to ask for its work-group size."""
    is_launched = any(launch.kernel == created for launch in host.launches)
    return not (is_launched or created in host.untracked or created in host.users)


def _callers_among_importers(host: Host, objects: set[KernelObject], name: str, context: FixContext) -> Iterator[str]:
    """Yields the modules that call a variable in which the host keeps the kernel. They need not look like hosts."""
    sources, workspace = context.analysis.sources, context.part.program.workspace
    if not (holders := _holders(host, objects, sources)):
        return
    calling = re.compile(rf"(?<!def )\b(?:{'|'.join(holders)})\s*(?:\(|\.set_args?\b)")
    seen = [written_call(call) for user, _ in context.users(name) for call in user.sets]
    for path in context.once((importers, host.path), lambda: importers(host.path, workspace, sources)):
        calls = (Span(path, *match.span()) for match in calling.finditer(python_code(sources.text(path) or "")))
        if any(not any(map(call.touches, seen)) for call in calls):
            yield path


def _holders(host: Host, objects: set[KernelObject], sources: Sources) -> set[str]:
    """Returns the names that a kernel is assigned to where it is made, or is called by."""
    text = sources.text(host.path) or ""
    starts = (created.span.start for created in objects if created.span.path == host.path)
    found = [_ASSIGNED.match(text, line_start(text, start), start) for start in starts]
    for call in host.sets:
        if call.kernel in objects and call.spelling and not call.spelling.kernel.contains(call.kernel.span):
            found.append(_RECEIVER.search(sources.slice(call.spelling.kernel)))
    return {match[1] for match in found if match}
