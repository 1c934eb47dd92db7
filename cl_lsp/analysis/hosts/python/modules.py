"""A Python host, and those modules of its project that it imports and that have to do with kernels."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from cl_lsp.analysis.hosts.python.parsing import parsed
from cl_lsp.base.cache import Cache
from cl_lsp.base.encoding import valid_unicode
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.sources import Sources
from cl_lsp.base.span import Span
from cl_lsp.project.roots import ancestors

LIBRARIES = ("pyopencl", "numpy")
_MAX_MODULES = 8
_MAX_CHARACTERS = 100_000
_BYTES_A_CHARACTER = 50  # of a syntax tree
_SHORT_FUNCTION = 600  # characters
_TELLING_WORD = re.compile(
    r"(?<![a-z])(?:cl|ocl|gpu|global)(?![a-z])|opencl|pro?g|kernel|knl|queue|set_arg", re.IGNORECASE
)
_PACKAGE = os.sep + "__init__"
_TELLING_TEXT = ("pyopencl", '.cl"', ".cl'", "kernel void", "dtype([")


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    lines: LineIndex
    tree: ast.Module
    unparsed: tuple[Span, ...]
    local_names: dict[ast.AST, frozenset[str]] = field(default_factory=dict)  # by function, once they are needed

    @cached_property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.Import | ast.ImportFrom)]

    @cached_property
    def aside(self) -> frozenset[ast.FunctionDef]:
        """Long functions that only compute: they neither use OpenCL nor change the module, nor call one that does."""
        functions = [node for node in self.tree.body if isinstance(node, ast.FunctionDef)]
        starts = self.lines.starts
        texts = {
            node: self.lines.text[starts[node.lineno - 1] : self.lines.offset(node.end_lineno or 0, 0)]
            for node in functions
        }
        words = {node: set(IDENTIFIER.findall(text)) for node, text in texts.items()}
        telling = {
            target.id
            for node in self.tree.body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Dict)
            for target in node.targets
            if isinstance(target, ast.Name)
        }
        aside = {node for node in functions if not _TELLING_WORD.search(texts[node])}
        while True:
            telling |= {node.name for node in functions if node not in aside}
            if not (more := {node for node in aside if not telling.isdisjoint(words[node])}):
                return frozenset(node for node in aside if len(texts[node]) > _SHORT_FUNCTION)
            aside -= more

    @property
    def stem(self) -> str:
        """The path that an import leads to: without `.py`, and a package's folder."""
        return os.path.splitext(self.path)[0].removesuffix(_PACKAGE)


_modules = Cache[str, Module]()


def module_of(path: str, text: str) -> Module | None:
    if kept := _modules.get(path, text):
        return kept
    lines = LineIndex(valid_unicode(text))
    tree, left_out = parsed(lines)
    if tree is None:
        return None
    module = Module(path, lines, tree, tuple(Span(path, *line) for line in left_out))
    return _modules.put(path, module, text, size=_BYTES_A_CHARACTER * len(text))


class Modules:
    def __init__(self, main: Module, root: str, sources: Sources | None) -> None:
        """Without `sources`, the host stands alone."""
        self.main, self._root, self._sources = main, root, sources
        self.by_stem = {main.stem: main}
        self.imported: list[Module] = []  # each after those that it imports
        self._load_imports(main)
        self._order_imports(main, {main.stem})

    def stem(self, importer: Module, name: str, level: int = 0) -> str | None:
        """Of the project's module or package that an import names."""
        parts = name.split(".") if name else []
        if not level and parts[0] in LIBRARIES:
            return None
        above = [
            one for one in ancestors(os.path.dirname(importer.path)) if (one + os.sep).startswith(self._root + os.sep)
        ]
        folders = (
            above[level - 1 : level] if level else [one for one in above if not self._text(one + _PACKAGE)] + above[:1]
        )
        stems = (os.path.join(folder, *parts) for folder in folders)
        return next((one for one in stems if os.path.isdir(one) or self._text(one) is not None), None)

    def _load_imports(self, importer: Module) -> None:
        """Those that it names itself come first, where there is not room for all."""
        found = []
        for stem in self._stems_named(importer):
            base = stem if self._text(stem) is not None else stem + _PACKAGE
            text = self._text(base) or ""
            is_wanted = len(text) <= _MAX_CHARACTERS and any(word in text for word in _TELLING_TEXT)
            has_room = stem not in self.by_stem and len(self.by_stem) <= _MAX_MODULES
            if is_wanted and has_room and (module := module_of(base + ".py", text)):
                self.by_stem[stem] = module
                found.append(module)
        for module in found:
            self._load_imports(module)

    def _order_imports(self, importer: Module, seen: set[str]) -> None:
        for stem in self._stems_named(importer):
            if stem in self.by_stem and stem not in seen:
                seen.add(stem)
                self._order_imports(self.by_stem[stem], seen)
                self.imported.append(self.by_stem[stem])

    def _stems_named(self, importer: Module) -> Iterator[str]:
        for node in importer.imports if self._sources else ():
            if isinstance(node, ast.Import):
                yield from filter(None, (self.stem(importer, alias.name) for alias in node.names))
            elif stem := self.stem(importer, node.module or "", node.level):
                yield from (stem, *(os.path.join(stem, alias.name) for alias in node.names))

    def _text(self, base: str) -> str | None:
        return self._sources.text(base + ".py") if self._sources else None
