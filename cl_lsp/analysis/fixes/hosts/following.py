"""Making one change in every host of a kernel, and naming those in which it cannot be made."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.naming import naming
from cl_lsp.analysis.fixes.hosts.unread import names_kernel, unread_hosts
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.model.host import Host, KernelObject
from cl_lsp.base.shortening import first_few
from cl_lsp.base.sources import Sources

# Is given a host with its objects of the kernel. It may raise `CannotFollowError`.
Change = Callable[[Host, set[KernelObject]], list[Edit]]


class Followed(NamedTuple):
    edits: tuple[Edit, ...]
    left: tuple[str, ...]  # the hosts that a person must change

    @property
    def reach(self) -> str:
        """Tells, as the end of a title, which hosts change too."""
        names = list(dict.fromkeys(os.path.basename(edit.span.path) for edit in self.edits))
        if not names:
            return "" if self.left else " (no host was found)"
        return f", and update {names[0] if len(names) == 1 else f'{len(names)} host files'}"

    def warning(self, root: str) -> str:
        names = [os.path.relpath(path, root) for path in self.left]
        return f" ({first_few(names)} must be changed by hand)" if names else ""


def in_hosts(name: str, declaration: Span, context: FixContext, change: Change) -> Followed:
    sources, linkage, workspace = context.analysis.sources, context.analysis.linkage, context.part.program.workspace
    edits: list[Edit] = []
    left: list[str] = []
    accounted: list[Span] = []
    for host, objects in context.users(name):
        ours = {created for created in objects if created.name == name}
        if linkage and host.path == linkage.host.path:  # several of its strings may define the name
            host = linkage.host
            ours = {created for created, link in linkage.links.items() if link.kernel.span == declaration}
            accounted += [created.span for created in linkage.links if created.name == name]
        # A string that was seen to give another name may also give this one, as "blur_%dd" does.
        accounted += [created.span for created in ours]
        is_unread = not ours and (_is_named_unseen(name, host, sources) or _launches_unknown_kernel(host))
        try:
            edits += change(host, ours) if ours else ()
        except CannotFollowError:
            is_unread = True
        left += [host.path] if is_unread or (ours and host.gap) else []

    def out_of_sight() -> list[str]:
        hosts = [host for host, _ in context.users(name)]
        unread = context.once(unread_hosts, lambda: unread_hosts(workspace))
        named = naming(name, declaration.path, hosts, accounted, context)
        return [*(path for path in unread if names_kernel(path, name)), *named]

    left = [*context.once((naming, declaration), out_of_sight), *left]
    return Followed(tuple(dict.fromkeys(edits)), tuple(dict.fromkeys(left)))


def _is_named_unseen(name: str, host: Host, sources: Sources) -> bool:
    """Whether a host names the kernel in code that could not be followed."""
    written = rf"""^(?:(?!//|#).)*(?:["']{name}["']|\.{name}\s*\()"""
    is_seen = any(kernel.name == name for kernel in host.kernels)
    return not is_seen and re.search(written, sources.text(host.path) or "", re.MULTILINE) is not None


def _launches_unknown_kernel(host: Host) -> bool:
    return any(launch.kernel is None for launch in host.launches)
