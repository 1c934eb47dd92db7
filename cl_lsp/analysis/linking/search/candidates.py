"""The hosts that may use a kernel file, going by their text."""

from cl_lsp.analysis.linking.search.holders import are_one_program, creating_variables, foreign_variables, holders
from cl_lsp.analysis.linking.search.index import Index, kernel_names
from cl_lsp.analysis.linking.search.locating import Locator
from cl_lsp.base.sources import Sources
from cl_lsp.project.listing import closest_first


def candidates(kernel_file: str, index: Index, sources: Sources) -> list[str]:
    """Returns the hosts that name the file, or a kernel that only it defines, then those that use their kernels."""
    hosts = dict(index.hosts(sources))
    if not hosts:
        return []
    names = kernel_names(sources.text(kernel_file) or "")
    mentioned = set[str]().union(*(names & entry.mentions for entry in hosts.values()))
    only_here = {name for name in mentioned if index.defining(name, sources) == [kernel_file]}
    found = [
        path
        for path, entry in hosts.items()
        if path == kernel_file
        or only_here & entry.mentions
        or Locator(path, index, sources).is_named_in(entry.text, kernel_file)
    ]
    found = closest_first(found, kernel_file)
    held = {name for path in found for name in creating_variables(hosts[path].text)}
    return found + [
        path
        for path, entry in hosts.items()
        if path not in found
        and any(name in entry.text and name in foreign_variables(path, sources) for name in held)
        and any(are_one_program(path, creator, name, index, sources) for creator in found for name in held)
        and any(holder.span.path in found for holder in holders(path, index, sources))
    ]
