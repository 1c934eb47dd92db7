"""Telling hosts from other files by their text alone."""

from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.project.file_kinds import FileKind

_C_CALLS = ("clSetKernelArg", "clCreateKernel", "clCreateProgramWithSource", "clEnqueueNDRangeKernel")
_CPP_NAMES = ("cl::Kernel", "cl::Program", "cl::make_kernel", "enqueueNDRangeKernel", "cl::EnqueueArgs")
_BEHIND_WRAPPERS = ('.cl"', "cl_kernel ", ".setArg(")
_PYTHON_WORDS = ("opencl", "Opencl", "OpenCL", ".set_arg(", '.cl"', ".cl'")
_CPP_WORDS = ("::", "template", "class ", "namespace ")


def host_language(text: str, kind: FileKind) -> HostLanguage | None:
    """None for a file that has nothing to do with OpenCL kernels."""
    if kind is FileKind.PYTHON:
        return HostLanguage.PYTHON if any(word in text for word in _PYTHON_WORDS) else None
    if kind in (FileKind.C, FileKind.CPP) and any(word in text for word in _BEHIND_WRAPPERS):
        return HostLanguage.C if kind is FileKind.C else HostLanguage.CPP
    if kind not in (FileKind.C, FileKind.CPP, FileKind.HEADER) or ("Kernel" not in text and "Program" not in text):
        return None
    if _is_api_header(text):
        return None
    if kind is not FileKind.C and any(name in text for name in _CPP_NAMES):
        return HostLanguage.CPP
    if not any(name in text for name in _C_CALLS) and (kind is FileKind.C or "using namespace cl;" not in text):
        return None
    is_c = kind is FileKind.C or (kind is FileKind.HEADER and not any(word in text for word in _CPP_WORDS))
    return HostLanguage.C if is_c else HostLanguage.CPP


def _is_api_header(text: str) -> bool:
    """Projects often carry a copy of the Khronos headers."""
    return ("#define CL_HPP_" in text and "class Kernel" in text) or "#define __OPENCL_CL_H" in text
