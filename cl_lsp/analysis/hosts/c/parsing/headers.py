"""Finding a host's own headers before it is parsed, since each parse that misses one costs seconds in C++."""

import re
from dataclasses import dataclass

from cl_lsp.base.lexer import Directive, includes
from cl_lsp.base.sources import Sources
from cl_lsp.project.include_tree import HeaderSearch, IncludeTree, include_tree
from cl_lsp.project.workspace import Workspace

_API_HEADER = re.compile(r"(?:(?:^|/)(?:cl|cl2|opencl|cl_platform|cl_ext|cl_gl)|\b(?:Open)?CL/cl_\w+)\.h(?:pp)?$")
_NOT_THE_SYSTEMS = re.compile(r'".*|<(?!sys/|linux/).+(?:/.+|\.hpp)>.*')


def host_headers(
    path: str, folders: tuple[str, ...], missed: frozenset[str], sources: Sources, workspace: Workspace
) -> IncludeTree:
    """`missed` names the headers that a parse did not find."""
    own = (*includes(sources.text(path) or ""), *(Directive("include", f'"{name}"') for name in sorted(missed)))
    return include_tree(path, own, _HostSearch(folders, missed=missed), sources, workspace)


def is_api_header(name: str) -> bool:
    return bool(_API_HEADER.search(name.replace("\\", "/")))


@dataclass(frozen=True)
class _HostSearch(HeaderSearch):
    missed: frozenset[str] = frozenset()

    def is_supplied(self, name: str) -> bool:
        return is_api_header(name)

    def may_guess(self, include: Directive) -> bool:
        """A name such as `<getopt.h>` is left to the compiler first, so that no look-alike hides the system's."""
        return include.header in self.missed or bool(_NOT_THE_SYSTEMS.fullmatch(include.rest))
