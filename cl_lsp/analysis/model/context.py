"""One program with all that surrounds it: what rules, budgets and analyses are given."""

from dataclasses import dataclass, field
from typing import Any

from cl_lsp.analysis.model.kernel import Kernel, Launch
from cl_lsp.analysis.model.unit import Unit
from cl_lsp.analysis.model.usage import Uses
from cl_lsp.base.sources import Sources
from cl_lsp.devices.device import Device
from cl_lsp.project.settings import Settings


@dataclass(frozen=True, slots=True)
class Context:
    unit: Unit
    devices: tuple[Device, ...]  # the targets that `unit` was compiled for
    settings: Settings
    sources: Sources
    uses: Uses = field(default_factory=dict)  # by OpenCL hosts
    memo: dict[object, Any] = field(default_factory=dict, compare=False)  # results that several rules share

    def launches(self, kernel: Kernel) -> tuple[Launch, ...]:
        uses = self.uses.get(kernel.name, ())
        return kernel.launches + tuple(use.launch_of(kernel) for use in uses if use.home in (None, kernel.span))
