"""What hosts do with the kernels of one file, in a form that needs no further reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.model import AddressSpace, Kernel, Launch, Span
from cl_lsp.analysis.model.host import ArgumentSet, HostLaunch, Passed
from cl_lsp.project.settings import Settings

Options = tuple[tuple[str, Span], ...]  # each as `-DNAME=1`, `-I/folder` or `-cl-std=CL2.0`, with where it is written

AT_RUN_TIME = "…"  # the value of a macro that the host works out


@dataclass(frozen=True, slots=True)
class Use:
    """A launch, or the arguments that are set for one that was not seen."""

    launch: Launch
    sizes: tuple[tuple[int, Passed, int], ...] = ()  # by position: the bytes of local memory or of a buffer
    sites: tuple[tuple[int, Span], ...] = ()
    home: Span | None = None  # the kernel's name, where a file's strings may hold several of that name


@dataclass(frozen=True, slots=True)
class Usage:
    options: Options = ()
    uses: Mapping[str, tuple[Use, ...]] = field(default_factory=dict)  # by kernel name
    hosts: tuple[str, ...] = ()
    is_partial: bool = False  # time ran out: asking again reads more hosts

    def launches_of(self, kernel: Kernel) -> tuple[Launch, ...]:
        uses = self.uses.get(kernel.name)
        return tuple(_named(use, kernel) for use in uses if use.home in (None, kernel.span)) if uses else ()


def use_of(launch: HostLaunch, home: Span | None = None) -> Use:
    by_index: dict[int, list[ArgumentSet]] = {}
    for one in launch.arguments:
        if one.index is not None:
            by_index.setdefault(one.index, []).append(one)
    sizes = []
    for index, sets in by_index.items():
        (kind, size), *others = {(one.value.kind, _memory_bytes(one)) for one in sets}
        sizes += [(index, kind, size)] if size and not others else []
    return Use(
        Launch(launch.span, "nd_range", launch.global_size, launch.local_size, launch.local_size_span),
        tuple(sizes),
        tuple((index, sets[0].span) for index, sets in by_index.items()),
        home,
    )


def with_options(settings: Settings, options: Options) -> Settings:
    """Options count only where the settings say nothing else."""
    if not options:
        return settings
    configured = {define.partition("=")[0] for define in settings.defines}
    taken = tuple(
        (option, span)
        for option, span in options
        if not (option.startswith("-cl-std=") and settings.std) and option[2:].partition("=")[0] not in configured
    )
    known = [option for option, _ in taken if not option.endswith(AT_RUN_TIME)]
    values = {flag: [one[len(flag) :] for one in known if one.startswith(flag)] for flag in ("-D", "-I", "-cl-std=")}
    return replace(
        settings,
        defines=(*values["-D"], *settings.defines),
        include=(*settings.include, *values["-I"]),
        std=values["-cl-std="][-1] if values["-cl-std="] else settings.std,
        host_options=taken,
    )


def _memory_bytes(one: ArgumentSet) -> int | None:
    return one.value.size if one.value.kind in (Passed.LOCAL, Passed.NULL) else one.value.capacity


def _named(use: Use, kernel: Kernel) -> Launch:
    arguments = dict(enumerate(kernel.arguments))
    memory = []
    for index, kind, size in use.sizes:
        target = arguments[index].layout.element if index in arguments else None
        if target and target.space is (AddressSpace.CONSTANT if kind is Passed.BUFFER else AddressSpace.LOCAL):
            memory.append((arguments[index].name, size))
    sites = tuple((arguments[index].name, span) for index, span in use.sites if index in arguments)
    return replace(use.launch, memory_bytes=tuple(memory), argument_sites=sites)
