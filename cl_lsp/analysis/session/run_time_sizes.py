"""Sizes that hang on a macro whose value the host works out. The file's default for it is not the figure."""

from dataclasses import replace

from cl_lsp.analysis.frontend.analysed import Part
from cl_lsp.analysis.hosts.conditionals import Conditionals
from cl_lsp.analysis.model import Argument, Kernel, Span, TypeKind
from cl_lsp.analysis.model.report import Memory, MemoryItem
from cl_lsp.analysis.model.usage import run_time_macros
from cl_lsp.base.lexer import without_directives


class RunTimeSizes:
    def __init__(self, part: Part) -> None:
        self._program = part.program
        macros = run_time_macros(part.program.settings.host_options)
        paths = (part.program.path, *part.reader.dependencies()) if macros else ()
        self._conditionals = Conditionals(part.program.text_of, paths, macros, macros.__contains__)
        self._reason = f"the host works out {', '.join(macros)} at run time" if macros else ""

    def kernel(self, kernel: Kernel) -> Kernel:
        """Returns the kernel with such arguments' sizes unknown."""
        return replace(kernel, arguments=tuple(map(self._argument, kernel.arguments))) if self._reason else kernel

    def memory(self, memory: Memory) -> Memory:
        """Returns the memory with such variables' sizes unknown."""
        items = tuple(map(self._item, memory.items)) if self._reason else memory.items
        return memory if items == memory.items else Memory(sum(item.bytes or 0 for item in items), True, items)

    def _argument(self, argument: Argument) -> Argument:
        layout = argument.layout
        if layout.kind is TypeKind.POINTER or layout.size is None or not self._conditionals.type_varies(layout):
            return argument
        return replace(argument, layout=replace(layout, size=None, unknown=self._reason))

    def _item(self, item: MemoryItem) -> MemoryItem:
        path, start, end = item.span
        code = without_directives(self._program.text_of(path))
        declaration = Span(path, max(code.rfind(mark, 0, start) for mark in ";{}(") + 1, end)
        while code[declaration.end :].lstrip().startswith("[") and (closing := code.find("]", declaration.end)) > 0:
            declaration = declaration._replace(end=closing + 1)
        if item.bytes is None or not self._conditionals.is_unsure(code[declaration.start : declaration.end]):
            return item
        return replace(item, bytes=None, note=self._reason)
