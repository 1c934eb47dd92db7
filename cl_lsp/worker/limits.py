"""How much one query may take."""

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.base import environment
from cl_lsp.project.file_kinds import FileKind, file_kind

MAX_CHARACTERS = 8 << 20

_OPENCL_SECONDS = 10.0
_CPP_SECONDS = 30.0
_SECONDS_PER_MEGABYTE = 5.0
_MEMORY_MEGABYTES = 2048


def deadline(query: Query[object]) -> float:
    """Returns the seconds of processor time that the query gets."""
    if chosen := environment.amount("CL_LSP_DEADLINE"):
        return chosen
    request: Request | None = getattr(query, "request", None)
    if request is None:
        return _CPP_SECONDS
    if query.reads_hosts:
        seconds = _CPP_SECONDS * (1 + len(request.usages))
    else:
        seconds = _OPENCL_SECONDS if is_opencl(request) else _CPP_SECONDS
    return seconds + _SECONDS_PER_MEGABYTE * (len(request.text) >> 20)


def memory_cap() -> int:
    return int(environment.amount("CL_LSP_MEMORY_MB") or _MEMORY_MEGABYTES) << 20


def is_opencl(request: Request) -> bool:
    return file_kind(request.path, request.language_id) is FileKind.OPENCL
