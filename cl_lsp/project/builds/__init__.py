"""What a build system says about a file, and what is installed. Files are only read: nothing is run."""

from cl_lsp.project.builds.arguments import read_arguments
from cl_lsp.project.builds.search import find_command
from cl_lsp.project.builds.sycl_installs import installed_sycl_include
from cl_lsp.project.config.layer import Section
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.watched import Watched


def build_sections(path: str, chosen: str | None, watched: Watched) -> tuple[list[Section], list[Problem]]:
    """The sections go from the weakest to the strongest. `chosen` is the `compile_commands` setting."""
    kind = file_kind(path)
    found = None if kind is FileKind.PYTHON else find_command(path, chosen, watched)
    command, problems = (None, [found]) if isinstance(found, Problem) else (found, [])
    sections = []
    if kind in (FileKind.CPP, FileKind.HEADER) and (install := installed_sycl_include(command)):
        sections.append(Section(install.origin, {"sycl_include": install.folders}))
    if command:
        sections.append(Section(command.origin, read_arguments(command, kind, watched, problems)))
    return sections, problems
