"""Rewriting a host's struct or dtype so that it is laid out like a kernel's type."""

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.mirror_dtype import dtype_edits
from cl_lsp.analysis.fixes.hosts.mirror_struct import struct_edits
from cl_lsp.analysis.linking.comparison import data_fields
from cl_lsp.analysis.model import Edit, Field, Layout, TypeKind
from cl_lsp.analysis.model.host import Host, HostLanguage
from cl_lsp.base.sources import Sources


def mirror_edits(ours: Layout, theirs: Layout, host: Host, sources: Sources) -> list[Edit]:
    if theirs.kind is TypeKind.VECTOR:
        theirs = _as_record(theirs, ours)
    if ours.declaration is None or theirs.kind is not TypeKind.STRUCT or not data_fields(theirs):
        raise CannotFollowError
    if host.language is HostLanguage.PYTHON:
        return dtype_edits(ours, theirs, sources)
    return struct_edits(ours, theirs, host, sources)


def _as_record(vector: Layout, ours: Layout) -> Layout:
    lane = vector.element or vector
    fields = tuple(Field(field.name, lane, n * (lane.size or 0)) for n, field in enumerate(data_fields(ours)))
    if len(fields) != vector.count:
        raise CannotFollowError
    return Layout(vector.spelling, TypeKind.STRUCT, vector.size, vector.align, fields=fields)
