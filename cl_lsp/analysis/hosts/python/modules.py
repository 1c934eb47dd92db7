"""A Python host, and the modules of its project. One is parsed when something in it is first used."""

import ast
import os
from dataclasses import dataclass, field

from cl_lsp.analysis.hosts.python.parsing import parsed
from cl_lsp.base.cache import Cache
from cl_lsp.base.encoding import valid_unicode
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.sources import Sources
from cl_lsp.base.span import Span
from cl_lsp.project.roots import ancestors

LIBRARIES = ("pyopencl", "numpy")
_BYTES_A_CHARACTER = 50  # of a syntax tree
_PACKAGE = os.sep + "__init__"


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    lines: LineIndex
    tree: ast.Module
    unparsed: tuple[Span, ...]
    # By function, once they are needed: its variables, and those of them that inner functions use.
    variables: dict[ast.AST, tuple[frozenset[str], frozenset[str]]] = field(default_factory=dict)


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
    """A module is known by its stem: its path without `.py`, or a package's folder."""

    def __init__(self, main: Module, root: str, sources: Sources) -> None:
        self.main, self._root, self._sources = main, root, sources
        self._by_stem: dict[str, Module | None] = {os.path.splitext(main.path)[0].removesuffix(_PACKAGE): main}
        self._exists: dict[str, bool] = {}
        self._stems: dict[tuple[str, str, int], str | None] = {}

    @property
    def read(self) -> list[Module]:
        return list(filter(None, self._by_stem.values()))

    def at(self, stem: str) -> Module | None:
        if stem not in self._by_stem:
            path = (stem if self._text(stem) is not None else stem + _PACKAGE) + ".py"
            text = self._sources.text(path)
            self._by_stem[stem] = None if text is None else module_of(path, text)
        return self._by_stem[stem]

    def exists(self, stem: str) -> bool:
        if stem not in self._exists:
            self._exists[stem] = os.path.isdir(stem) or self._text(stem) is not None
        return self._exists[stem]

    def stem(self, importer: Module, name: str, level: int = 0) -> str | None:
        """Returns the project's module or package that an import names."""
        parts, folder = name.split(".") if name else [], os.path.dirname(importer.path)
        if not level and parts[0] in LIBRARIES:
            return None
        if (folder, name, level) not in self._stems:
            above = [each for each in ancestors(folder) if (each + os.sep).startswith(self._root + os.sep)]
            outside = [each for each in above if self._text(each + _PACKAGE) is None]
            if os.path.basename(self._root) in parts[:1]:  # the root is the package itself
                outside.append(os.path.dirname(self._root))
            folders = above[level - 1 : level] if level else outside + above[:1]
            stems = (os.path.join(each, *parts) for each in folders)
            self._stems[folder, name, level] = next(filter(self.exists, stems), None)
        return self._stems[folder, name, level]

    def _text(self, base: str) -> str | None:
        return self._sources.text(base + ".py")
