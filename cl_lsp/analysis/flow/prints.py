"""How much a kernel prints."""

from cl_lsp.analysis.model import Kernel
from cl_lsp.analysis.model.report import PrintEstimate
from cl_lsp.analysis.rules.rule import Context
from cl_lsp.devices.device import Device


def print_estimate(kernel: Kernel, context: Context, device: Device) -> PrintEstimate | None:
    """What each work-item prints; None if the kernel has no print that all its work-items reach."""
    return None
