"""One program with all that surrounds it: what rules, budgets and analyses are given."""

from collections.abc import Callable
from dataclasses import dataclass

from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.model.kernel import Kernel, Launch
from cl_lsp.analysis.model.unit import Unit
from cl_lsp.base.sources import Sources
from cl_lsp.devices.device import Device
from cl_lsp.project.settings import Settings


@dataclass(frozen=True, slots=True)
class Context:
    unit: Unit
    devices: tuple[Device, ...]  # the targets that `unit` was compiled for
    settings: Settings
    sources: Sources
    launches: Callable[[Kernel], tuple[Launch, ...]] = lambda kernel: kernel.launches
    linkage: Callable[[], Linkage] = Linkage
