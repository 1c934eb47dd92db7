"""What no device query tells: how a driver counts arguments, and which limits it refuses to pass."""

from typing import Any, NamedTuple

_LAUNCH = "OpenCL API specification, errors of clEnqueueNDRangeKernel"
_IGC = "intel/intel-graphics-compiler, ErrorCheckPass.cpp"
_AT_LAUNCH = frozenset({"local_mem_size", "max_work_group_size"})


class Driver(NamedTuple):
    vendor: str
    counting: str = "aligned"
    counting_source: str = "assumed; it is the larger of the two counts"
    enforced: frozenset[str] = _AT_LAUNCH
    enforced_source: str = _LAUNCH

    def values(self) -> dict[str, Any]:
        return {"vendor": self.vendor, "counting": self.counting, "enforced": self.enforced}

    def sources(self) -> dict[str, str]:
        return {"counting": self.counting_source, "enforced": self.enforced_source}


DRIVERS = {
    "intel-gpu": Driver("intel", "sum", _IGC, _AT_LAUNCH | {"max_parameter_size"}, f"{_IGC}; {_LAUNCH}"),
    "intel-cpu": Driver("intel"),
    "nvidia": Driver(
        "nvidia",
        "aligned",
        "measured on an H200",
        _AT_LAUNCH | {"max_parameter_size"},
        f"measured on an H200; {_LAUNCH}",
    ),
    # AMD reports its default work-group size, which reqd_work_group_size can raise.
    "amd": Driver("amd", "aligned", "llvm/llvm-project, AMDGPUSubtarget.cpp", frozenset({"local_mem_size"})),
    "apple": Driver("apple"),
    "arm": Driver("arm"),
    "qualcomm": Driver("qualcomm"),
    "mesa": Driver("mesa"),
    # PoCL's local memory size follows the cache of whichever CPU it runs on.
    "pocl": Driver("pocl", enforced=frozenset({"max_work_group_size"})),
    "other": Driver(""),
}
