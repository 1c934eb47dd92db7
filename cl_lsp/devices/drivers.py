"""What no device query tells: how a driver counts arguments, what it refuses, and how its compiler behaves."""

from typing import Any, NamedTuple

_LAUNCH = "OpenCL API specification, errors of clEnqueueNDRangeKernel"
_IGC = "intel/intel-graphics-compiler, ErrorCheckPass.cpp"
_AT_LAUNCH = frozenset({"local_mem_size", "max_work_group_size", "max_work_item_sizes"})
_SPIR = ("__SPIR__", "__SPIR", "__SPIR64__", "__SPIR64")


class Compiler(NamedTuple):
    """Each field but the source is one of `Device`."""

    source: str
    macros: tuple[str, ...] = ()
    unreported: tuple[str, ...] = ()
    default_std: str = ""


class Driver(NamedTuple):
    vendor: str
    counting: str = "aligned"
    counting_source: str = "assumed; it is the larger of the two counts"
    enforced: frozenset[str] = _AT_LAUNCH
    enforced_source: str = _LAUNCH
    compiler: Compiler = Compiler("")

    def facts(self, opencl_version: str, architecture: str) -> dict[str, tuple[Any, str]]:
        """Returns the values that follow for one of its devices, each with its source."""
        source, macros, unreported, default_std = self.compiler
        if self.vendor == "amd" and architecture.isidentifier():
            macros += (f"__{architecture}__",)
        if default_std and opencl_version < "3.0":  # an older driver than the one that was measured
            unreported, default_std = (), ""
        of_compiler = {"macros": macros, "unreported": unreported, "default_std": default_std}
        return {
            "counting": (self.counting, self.counting_source),
            "enforced": (self.enforced, self.enforced_source),
            **{name: (value, source) for name, value in of_compiler.items() if value},
        }


DRIVERS = {
    "intel-gpu": Driver(
        "intel",
        "sum",
        _IGC,
        _AT_LAUNCH | {"max_parameter_size"},
        f"{_IGC}; {_LAUNCH}",
        Compiler("measured with ocloc 22.43 for dg2", _SPIR, ("CL2.0", "ctz")),
    ),
    "intel-cpu": Driver("intel", compiler=Compiler("measured with Intel's CPU runtime", _SPIR)),
    "nvidia": Driver(
        "nvidia",
        "aligned",
        "measured on an H200",
        _AT_LAUNCH | {"max_parameter_size"},
        f"measured on an H200; {_LAUNCH}",
        Compiler(
            "measured on an H100 with driver 580.178.04",
            ("__NVPTX__", "__NV_CL_C_VERSION=__OPENCL_C_VERSION__"),
            (
                "CL2.0",
                "cl_khr_fp16",
                "__opencl_c_generic_address_space",
                "__opencl_c_program_scope_global_variables",
                "__opencl_c_work_group_collective_functions",
                "__opencl_c_atomic_order_acq_rel",
                "__opencl_c_atomic_order_seq_cst",
                "__opencl_c_atomic_scope_device",
            ),
            "CL3.0",
        ),
    ),
    # AMD reports its default work-group size, which an attribute can raise.
    "amd": Driver(
        "amd",
        "aligned",
        "llvm/llvm-project, AMDGPUSubtarget.cpp",
        _AT_LAUNCH - {"max_work_group_size"},
        compiler=Compiler(
            "clang for amdgcn, to which ROCm/clr hands -cl-std unchecked",
            ("__AMD__", "__AMDGCN__", "__AMDGPU__"),
            ("CL3.0",),
        ),
    ),
    "apple": Driver("apple"),
    "arm": Driver("arm"),
    "qualcomm": Driver("qualcomm"),
    "mesa": Driver("mesa"),
    # PoCL's local memory size follows the cache of whichever CPU it runs on.
    "pocl": Driver(
        "pocl",
        enforced=_AT_LAUNCH - {"local_mem_size"},
        compiler=Compiler("measured with PoCL 3.1", unreported=("CL2.0",), default_std="CL3.0"),
    ),
    "other": Driver(""),
}
