"""From what was read of a host to its usage of a file's kernels."""

import os
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace

from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.linking.builds.front import in_front
from cl_lsp.analysis.linking.locating import Home, Locator, homes
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.model import Launch, Span
from cl_lsp.analysis.model.host import ArgumentSet, Build, Host, HostLaunch, KernelObject, Linkage, Passed, Text
from cl_lsp.analysis.model.kernel import BufferArgument
from cl_lsp.analysis.model.usage import NO_STD, Options, Usage, Use, Uses
from cl_lsp.base.sources import Sources

_MAX_DIMENSIONS = 3

User = tuple[Host, frozenset[KernelObject]]  # a host, and its kernel objects that belong to a file


def _given(options: Options) -> Options:
    return tuple(option for option in options if option[0] != NO_STD)


def objects_from(kernel_file: str, host: Host, index: Index, sources: Sources) -> frozenset[KernelObject]:
    """Returns the host's kernel objects that are sure to come from the file."""
    found = homes(host, index, sources).items()
    return frozenset(kernel for kernel, home in found if kernel_file in home.files and not home.alternatives)


def usage_of(kernel_file: str, hosts: list[Host], index: Index, sources: Sources) -> Usage:
    """`hosts` are the one that builds the kernels, and then those that only launch them."""
    host, uses = hosts[0], dict[str, tuple[Use, ...]]()
    locator, objects = Locator(host.path, index, sources), objects_from(kernel_file, host, index, sources)
    builds = [kernel.build for kernel in host.kernels if kernel in objects]
    named = (build for build in host.builds if _may_name(build.source, kernel_file))
    builds += [build for build in named if kernel_file in (locator.files_of(build.source) or Home(())).files]

    def locate(written: str) -> str | None:
        found = locator.file(written)
        return found[0] if found else None

    option_sets = {
        build: certain_options(build.options, host.path, index.workspace.root, sources)
        + in_front(build.source, kernel_file, locate, host.path, sources)
        for build in dict.fromkeys(builds)
    }
    for user in hosts:
        objects = objects_from(kernel_file, user, index, sources)
        for name, found in _uses(user, dict.fromkeys(objects), option_sets).items():
            uses[name] = uses.get(name, ()) + found
    return Usage(host.path, tuple(dict.fromkeys(option_sets.values())), uses, host.gap)


def _may_name(source: Text, path: str) -> bool:
    return any(os.path.basename(path) in written for written in (source.value, *source.files))


def own_usage(linkage: Linkage, root: str, sources: Sources) -> Usage:
    """Returns what a host does with the kernels in its own strings."""
    host = linkage.host
    own = {kernel: link.kernel.span for kernel, link in linkage.links.items() if link.kernel.span.path == host.path}
    builds = [build for build in reversed(host.builds) if "kernel" in build.source.value]
    option_sets = [certain_options(build.options, host.path, root, sources) for build in builds]
    if len(builds) < len(host.builds) or not all(NO_STD in dict(option_set) for option_set in option_sets):
        option_sets = [_given(option_set) for option_set in option_sets]
    options = tuple(option for option_set in option_sets for option in option_set if not option[0].startswith("-I"))
    return Usage(host.path, (options,), _uses(host, {**own}, {}))


def _uses(host: Host, places: dict[KernelObject, Span | None], builds: Mapping[Build, Options]) -> Uses:
    uses: dict[str, tuple[Use, ...]] = {}
    for kernel, launch in _launches(host, places):
        use = replace(_use(launch, places[kernel]), build=builds.get(kernel.build))
        uses[kernel.name] = (*uses.get(kernel.name, ()), use)
    return uses


def _launches(host: Host, wanted: Container[KernelObject]) -> Iterator[tuple[KernelObject, HostLaunch]]:
    """Yields the launches, and one of unknown size for each kernel that gets arguments but is launched out of sight."""
    launched = {launch.kernel for launch in host.launches}
    yield from ((launch.kernel, launch) for launch in host.launches if launch.kernel and launch.kernel in wanted)
    for kernel in host.kernels:
        if (
            kernel in wanted
            and kernel not in launched
            and (sets := tuple(call for call in host.sets if call.kernel == kernel))
        ):
            yield kernel, HostLaunch(kernel, kernel.span, arguments=sets)


def _use(launch: HostLaunch, home: Span | None) -> Use:
    by_index: dict[int, list[ArgumentSet]] = {}
    for call in launch.arguments:
        if call.index is not None:
            by_index.setdefault(call.index, []).append(call)
    sizes = []
    for index, sets in by_index.items():
        (kind, size), *others = {(call.value.kind, _memory_bytes(call)) for call in sets}
        if size and not others:
            sizes.append((index, kind, size))
    # One that is set in one place only, where nothing out of sight can have set it again.
    values = {
        index: sets[0].value
        for index, sets in by_index.items()
        if len(sets) == 1 and index not in launch.perhaps_set and (launch.complete or sets[0].count is not None)
    }
    offset = (None,) * _MAX_DIMENSIONS if launch.has_offset else ()
    return Use(
        Launch(
            launch.span, "nd_range", launch.global_size, launch.local_size, launch.local_size_span, global_offset=offset
        ),
        tuple(sizes),
        tuple((index, sets[0].span) for index, sets in by_index.items()),
        home,
        tuple((index, value.number) for index, value in values.items() if value.number is not None),
        tuple(
            (index, BufferArgument("", value.capacity, value.access, span=value.made))
            for index, value in values.items()
            if value.kind is Passed.BUFFER and value.made
        ),
    )


def _memory_bytes(call: ArgumentSet) -> int | None:
    return call.value.size if call.value.kind in (Passed.LOCAL, Passed.NULL) else call.value.capacity
