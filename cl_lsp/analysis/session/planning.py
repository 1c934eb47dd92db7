"""Which programs a file holds, and which front end reads each. Front ends are imported only when they are needed."""

import os
from dataclasses import replace

from cl_lsp.analysis.frontend.embedded.strings import kernel_strings
from cl_lsp.analysis.frontend.includes import has_opencl_keywords, is_host_header, kernel_includers
from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.analysis.frontend.targets.groups import device_groups
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import opens_with_host_string, unwrapped
from cl_lsp.project.file_kinds import FileKind, file_kind, is_other_language
from cl_lsp.project.workspace import Workspace

Planned = list[tuple[ReaderType, Program]]


def libclang_fault(request: Request) -> str:
    """Returns why the request is read without libclang, and the remedy; nothing if libclang is used."""
    if request.portable:
        return "libclang has failed on this text"
    if os.environ.get("CL_LSP_FRONTEND") == "portable":
        return "CL_LSP_FRONTEND=portable turns libclang off. Unset it"
    from cl_lsp.analysis.clang.library import loading_fault

    return loading_fault()


def programs(request: Request, sources: Sources, workspace: Workspace, *, has_clang: bool) -> Planned:
    settings, text = request.settings, request.text
    whole = Program(request.path, text, settings, settings.devices, sources, workspace)
    kind = file_kind(request.path, request.language_id)
    if kind is FileKind.OTHER or (kind is FileKind.OPENCL and is_other_language(text)):
        return []
    if kind is FileKind.OPENCL:
        if opens_with_host_string(text):
            return _in_strings(whole, kind, has_clang)
        whole = replace(whole, text=unwrapped(text) or text)
        return [] if is_host_header(whole) else _opencl(whole, has_clang)
    if kind is FileKind.HEADER and has_opencl_keywords(text):
        return _opencl(whole, has_clang)

    planned = _opencl(whole, has_clang) if kind is FileKind.HEADER and has_clang and kernel_includers(whole) else []
    planned += _in_strings(whole, kind, has_clang)
    if has_clang and kind in (FileKind.CPP, FileKind.HEADER):
        from cl_lsp.analysis.frontend.sycl import sycl_programs

        planned += sycl_programs(whole)
    return planned


def opencl_reader(*, has_clang: bool) -> ReaderType:
    if has_clang:
        from cl_lsp.analysis.frontend.opencl.reader import OpenclReader

        return OpenclReader
    from cl_lsp.analysis.frontend.portable.reader import PortableReader

    return PortableReader


def _in_strings(whole: Program, kind: FileKind, has_clang: bool) -> Planned:
    sources = kernel_strings(whole.text, is_python=kind is FileKind.PYTHON)
    return [planned for text in sources for planned in _opencl(replace(whole, text=text, embedded=True), has_clang)]


def _opencl(program: Program, has_clang: bool) -> Planned:
    reader = opencl_reader(has_clang=has_clang)
    return [(reader, replace(program, devices=group)) for group in device_groups(program)]
