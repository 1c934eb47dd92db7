"""Completion of kernels' names in a host."""

import os
import re

from lsprotocol import types

from cl_lsp.analysis.queries.boundary import KernelNames
from cl_lsp.base.lines import line_start
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.documents import Document

# A string among the arguments of something that makes a kernel, or an attribute of a PyOpenCL program.
_IN_CALL = re.compile(r"""(?i:kernel)[^;()]*\((?:[^;()"']|\([^;()]*\))*["']\w*\Z""")
_ATTRIBUTE = re.compile(r"\b(\w+)\.\w*\Z")
_LOOK_BACK = 300


async def kernel_names(server: Server, document: Document, offset: int) -> types.CompletionList | None:
    text = document.text
    before = text[max(offset - _LOOK_BACK, line_start(text, offset)) : offset]
    owner = _ATTRIBUTE.search(before) if document.kind is FileKind.PYTHON else None
    is_program = owner and re.search(rf"\b{owner[1]}\s*=[^=\n]*(?:Program\(|\.build\()", text)
    if document.kind in (FileKind.OPENCL, FileKind.OTHER) or not (is_program or _IN_CALL.search(before)):
        return None
    names = await server.answers.run(KernelNames(server.prepare(document)[0])) or ()
    items = [
        types.CompletionItem(
            name,
            kind=types.CompletionItemKind.Function,
            detail=f"kernel in {os.path.basename(path)}",
            sort_text=f"{order:05}",
        )
        for order, (name, path) in enumerate(names)
    ]
    return types.CompletionList(is_incomplete=False, items=items)
