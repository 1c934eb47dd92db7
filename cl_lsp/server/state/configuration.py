"""The settings of each document: the editor's over the project's files, with each problem shown once."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

from cl_lsp.project.config.layer import Layer
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.resolver import Resolver
from cl_lsp.project.settings import Settings

SECTION = "cl-lsp"


class Configuration:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.roots: tuple[str, ...] = ()
        self.resolver = Resolver()
        self._warn = warn
        self._initial: dict[str, Any] = {}
        self._section: dict[str, Any] = {}
        self._problems: dict[str, set[str]] = {}  # by document
        self._last_good: dict[str, Layer] = {}  # by file

    def start(self, options: object, roots: tuple[str, ...]) -> None:
        self._initial = _keys(options)
        self.set_roots(roots)

    def set_roots(self, roots: tuple[str, ...]) -> None:
        self.roots = roots
        self.resolver = Resolver(editor={**self._initial, **self._section}, roots=roots, last_good=self._last_good)

    def set_section(self, section: object) -> None:
        """A key that the section has once held is its own from then on, so that unsetting it takes effect."""
        keys = _keys(section)
        if keys != self._section:
            self._section = keys
            self._initial = {key: value for key, value in self._initial.items() if key not in keys}
            self.set_roots(self.roots)

    def settings(self, path: str) -> Settings:
        resolution = self.resolver.resolve(path)
        problems = set(map(str, resolution.problems))
        for problem in sorted(problems.difference(*self._problems.values())):
            self._warn(problem)
        self._problems[path] = problems
        return resolution.settings

    def problems_in_files(self) -> list[Problem]:
        """Returns those that stand now, for the documents that have had any."""
        found = (self.resolver.resolve(path).problems for path, known in self._problems.items() if known)
        return [problem for problem in dict.fromkeys(chain.from_iterable(found)) if problem.path]


def _keys(options: object) -> dict[str, Any]:
    if isinstance(options, Mapping) and SECTION in options:
        options = options[SECTION]
    return {key: value for key, value in options.items() if value is not None} if isinstance(options, Mapping) else {}
