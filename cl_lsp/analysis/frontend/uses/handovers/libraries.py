"""Libraries whose way to the queue cannot be followed, with what their manuals say to do instead."""

import re
from typing import NamedTuple

from cl_lsp.analysis.clang.tree import Node


class Library(NamedTuple):
    launches: str  # a pattern for its functions that launch a kernel before they return
    inspects_object: str  # a pattern for those that read types or methods off the object
    # Either its own class that copies to the device and frees after the kernels that were launched in its life:
    copy: str = ""
    unordered_loop: str = ""  # a pattern for a loop whose launches need not follow what was submitted before it
    switches: str = ""  # a pattern for its functions that change or end the queue on which that class copies and frees
    # or the default queue, and by pattern of an argument's class, how that argument leads to another:
    queue: str = ""
    queue_of: tuple[tuple[str, str], ...] = ()

    @property
    def namespace(self) -> str:
        return self.launches.partition("::")[0]


_LIBRARIES = (
    Library(
        r"amrex::(?:experimental::)?(?:ParallelFor(?:RNG)?|For|launch|single_task|ParReduce|Reduce::\w+|ReduceOps::eval)",
        r".*Reduce.*",
        copy="amrex::Gpu::AsyncArray",
        unordered_loop=r"DeviceSync|MFItInfo|\bMFIter\b[^;]*,\s*\w*info",
        switches=r"amrex::(?:Finalize|Gpu::(?:\w+::)?(?:(?:re)?setStream\w*|setLaunchRegion))",
    ),
    Library(
        r"Kokkos::parallel_(?:for|reduce|scan)",
        r".*_(?:reduce|scan)",
        queue="Kokkos::DefaultExecutionSpace().sycl_queue()",
        queue_of=((r"Kokkos::\w*Policy", "space().sycl_queue()"),),
    ),
)


def library_of(call: Node) -> Library | None:
    callee = call.cursor.referenced if call.cursor.name else None
    name = callee.qualified_name if callee else ""
    return next((library for library in _LIBRARIES if re.fullmatch(library.launches, name)), None)
