"""What hosts do with the kernels of one file, in a form that needs no further reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.ir import AddressSpace
from cl_lsp.analysis.model.host import Passed
from cl_lsp.analysis.model.kernel import BufferArgument, Kernel, Launch
from cl_lsp.analysis.model.recorded import misfits
from cl_lsp.base.span import Span

Options = tuple[tuple[str, Span], ...]  # each as `-DNAME=1`, `-I/folder` or `-cl-std=CL2.0`, with where it is written

NO_STD = "no -cl-std"  # stands among the options of a build that is known to name no version
IN_PART = "in part"  # and this among those of a build of which not all was seen
AT_RUN_TIME = "…"  # the value of an option that the host works out
# They change the code that a compiler makes, and not how a file is read.
CODE_OPTIONS = frozenset(
    {
        "-cl-denorms-are-zero",
        "-cl-fast-relaxed-math",
        "-cl-finite-math-only",
        "-cl-mad-enable",
        "-cl-no-signed-zeros",
        "-cl-single-precision-constant",
        "-cl-unsafe-math-optimizations",
    }
)
# These are followed by a path or a text. They say how the program is put together.
FILE_IN_FRONT = "after the file "
TEXT_IN_FRONT = "after the text "
PART_OF = "included by "


def run_time_macros(options: Options) -> dict[str, Span]:
    ending = f"={AT_RUN_TIME}"
    return {
        option[2 : -len(ending)]: span for option, span in options if option[:2] == "-D" and option.endswith(ending)
    }


@dataclass(frozen=True, slots=True)
class Use:
    """A launch, or the arguments that are set for one that was not seen."""

    launch: Launch
    sizes: tuple[tuple[int, Passed, int], ...] = ()  # by position: the bytes of local memory or of a buffer
    sites: tuple[tuple[int, Span], ...] = ()
    home: Span | None = None  # the kernel's name, where a file's strings may hold several of that name
    scalars: tuple[tuple[int, int], ...] = ()  # by position
    buffers: tuple[tuple[int, BufferArgument], ...] = ()  # by position, and so without their names
    build: Options | None = None  # one of its usage's sets, if it is known which

    def launch_of(self, kernel: Kernel) -> Launch:
        """Returns the launch, with the kernel's parameter names in place of positions."""
        if any(misfits(self.launch, kernel)):  # its values are another signature's
            return replace(self.launch, may_be_of_other_build=True)
        arguments = dict(enumerate(kernel.arguments))
        memory = []
        for index, kind, size in self.sizes:
            target = arguments[index].layout.element if index in arguments else None
            if target and target.space is (AddressSpace.CONSTANT if kind is Passed.BUFFER else AddressSpace.LOCAL):
                memory.append((arguments[index].name, size))
        sites = tuple((arguments[index].name, span) for index, span in self.sites if index in arguments)
        scalars = tuple((arguments[index].name, value) for index, value in self.scalars if index in arguments)
        buffers = tuple(
            replace(buffer, name=arguments[index].name) for index, buffer in self.buffers if index in arguments
        )
        return replace(self.launch, memory_bytes=tuple(memory), argument_sites=sites, scalars=scalars, buffers=buffers)


Uses = Mapping[str, tuple[Use, ...]]  # by kernel name


@dataclass(frozen=True, slots=True)
class Usage:
    """How one host builds and launches the kernels of one file."""

    origin: str  # the file that this was read from
    option_sets: tuple[Options, ...] = ()  # one for each build
    uses: Uses = field(default_factory=dict)
    gap: str = ""  # why `origin` was not read, or only in part, and the remedy
    guessed: Options = ()  # for every build: what the project's text suggests, where no host was seen to say it
    recorded: frozenset[str] = frozenset()  # of a record: the kernels that its run launched, from any file
    damage: str = ""  # of a record: what is wrong with it
