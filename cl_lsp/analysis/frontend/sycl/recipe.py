"""How a SYCL file is handed to clang.

Clang is given a small entry file: a prelude of headers, which it precompiles, then an include of the user's file.
Function bodies in the prelude are skipped, so the project's headers stay out of it and are parsed on every edit.
Only where they are too large for that do they join the prelude, and then nothing is skipped.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cl_lsp.analysis.frontend.cpp_flags import standard_library_arguments
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.directives import LAUNCH_WORD, Directive
from cl_lsp.analysis.frontend.sycl.include_graph import IncludeGraph, forced_includes
from cl_lsp.analysis.frontend.sycl.installed import Installation
from cl_lsp.analysis.frontend.sycl.shipped import INCLUDE, implied_headers, is_standard_header, shipped_file
from cl_lsp.analysis.text.masking import IDENTIFIER
from cl_lsp.project.settings import Settings

LARGE_HEADER_BYTES = 400_000
ENTRY = os.path.join(INCLUDE, "entry.cpp")  # clang precompiles nothing for a file that is not on disk
_GENERATED = os.path.join(INCLUDE, "generated")  # no such folder: its files exist only in memory

_COMPILER_MACROS = (
    "SYCL_LANGUAGE_VERSION=202012L",
    "SYCL_EXTERNAL=",
    "__SYCL_UNNAMED_LAMBDA__=1",
    "__INTEL_LLVM_COMPILER=20250302",
    "__INTEL_CLANG_COMPILER=20250302",
)
_CONFIGURES_LIBRARY = re.compile(r"_[A-Z]\w*(?<!_)|(?:SYCL|DPCT|ACPP|HIPSYCL|ONEDPL)_\w+|NOMINMAX")
_OLD_STANDARD = re.compile(r"--?std=(?:c|gnu)\+\+(?:98|03|0x|11|1y|14)")
_CPP20_HEADERS = frozenset({"bit", "compare", "concepts", "format", "numbers", "ranges", "source_location", "span"})


@dataclass(frozen=True, slots=True)
class Recipe:
    """Two equal recipes can share one precompiled prelude."""

    arguments: tuple[str, ...]
    generated: tuple[tuple[str, str], ...]  # the prelude's files, and the stand-ins for SDK headers
    skips_bodies: bool
    precompiled: tuple[tuple[str, object], ...]  # the revisions of the project's headers in the prelude

    def files(self, source: str) -> dict[str, str]:
        # The semicolon ends the part that is precompiled.
        entry = f'#include "{os.path.join(_GENERATED, "prelude.hpp")}"\n;\n#include "{source}"\n'
        return {**dict(self.generated), ENTRY: entry}


def recipe_for(graph: IncludeGraph, program: Program, installation: Installation | None) -> Recipe:
    project = list(_leading_lines(graph, program.path)) if graph.header_bytes > LARGE_HEADER_BYTES else []
    precompiles_project = any(line.startswith('#include "') for line in project)
    forced = [f'#include "{path}"' for path in forced_includes(program.settings)]
    generated = {
        # One enclosing declaration spares clang from listing thousands after each edit.
        "system.hpp": ["#pragma clang system_header", 'extern "C++" {', *_system_lines(graph, installation), "}"],
        # An SDK's device branches need DPC++'s own compiler, so only the user's code sees this macro.
        "prelude.hpp": ['#include "system.hpp"', "#define __SYCL_DEVICE_ONLY__ 1", *forced, *project],
        **_stand_ins(graph, installation),
    }
    files = {os.path.join(_GENERATED, name): "\n".join(lines) + "\n" for name, lines in generated.items()}
    # An SDK's launches instantiate a generic lambda only if their bodies are read.
    needs_sdk_bodies = installation and any(outline.has_auto_parameter for outline in graph.outlines.values())
    keeps_bodies = bool(precompiles_project or forced or needs_sdk_bodies)
    headers = graph.revisions.items() if precompiles_project or forced else ()
    return Recipe(
        _arguments(graph, program.settings, installation),
        tuple({**files, **dict.fromkeys(sorted(graph.unreadable), "")}.items()),
        not keeps_bodies,
        tuple((path, revision) for path, revision in headers if path != program.path),
    )


def launching_files(graph: IncludeGraph, program: Program) -> frozenset[str]:
    """The files that may hold a launch: those that name one, a listed wrapper, or a macro for either."""
    wrappers = {name.rpartition("::")[2] for name in program.settings.sycl_wrappers}
    macros = [one for outline in graph.outlines.values() for one in outline.directives if one.word == "define"]
    names = wrappers | {macro.macro for macro in macros if LAUNCH_WORD.search(macro.rest)}
    count = 0
    while count != len(names):
        count = len(names)
        names |= {macro.macro for macro in macros if not names.isdisjoint(IDENTIFIER.findall(macro.rest))}
    return frozenset(
        path
        for path, outline in graph.outlines.items()
        if outline.has_launch or any(name in (program.sources.text(path) or "") for name in names)
    ) | {graph.path, program.path}


def _arguments(graph: IncludeGraph, settings: Settings, installation: Installation | None) -> tuple[str, ...]:
    headers = {one.directive.header for one in graph.includes if not one.directive.conditions}
    flags = iter(settings.flags)
    kept = []
    for flag in flags:
        if flag == "-include":  # the prelude has it
            next(flags, None)
        elif not flag.startswith(("-include", "-cl-")) and not _OLD_STANDARD.fullmatch(flag):
            kept.append(flag)
    return (
        *("-xc++", "-std=c++20" if headers & _CPP20_HEADERS else "-std=c++17"),
        *("-Wno-everything", "-ferror-limit=0"),
        *(f"-D{macro}" for macro in (installation.macros if installation else ()) or _COMPILER_MACROS),
        f"-I{_GENERATED}",
        *(f"-I{folder}" for folder in settings.include),
        *kept,
        *(f"-D{define}" for define in settings.defines),
        *(f"-I{folder}" for folder in graph.inferred_folders),
        *(f"-isystem{folder}" for folder in (installation.folders if installation else ())),
        *standard_library_arguments(),
    )


def _system_lines(graph: IncludeGraph, installation: Installation | None) -> Iterator[str]:
    outlines = graph.outlines.values()
    for directive in (one for outline in outlines for one in outline.directives):
        if (
            not directive.conditions
            and not directive.rest.count("(")
            and _CONFIGURES_LIBRARY.fullmatch(directive.macro)
        ):
            yield f"#define {directive.rest}"
    outside = [one for one in graph.includes if one.path is None and one.directive.header]
    named = {one.directive.header for one in outside if is_standard_header(one.directive.header)}
    implied = implied_headers({name for outline in outlines for name in outline.standard_names})
    yield "#include <sycl/sycl.hpp>"
    for header in sorted(named | implied):
        yield f"#if __has_include(<{header}>)\n#include <{header}>\n#endif"
    # Another library's header may be configured by the macros before it, and then has to stay in its place.
    configured = {path for path, outline in graph.outlines.items() if _defines_before_include(outline.directives)}
    others = [
        header
        for source, directive, _ in outside
        if (header := directive.header) not in named and header not in graph.missing and not directive.conditions
        if shipped_file(header) or (source not in configured and _is_always_read(source, graph))
    ]
    for header in dict.fromkeys(others):
        yield f"#if __has_include(<{header}>)\n#include <{header}>\n#endif"


def _defines_before_include(directives: tuple[Directive, ...]) -> bool:
    words = [directive.word for directive in directives]
    return "define" in words and "include" in words[words.index("define") :]


def _is_always_read(path: str, graph: IncludeGraph) -> bool:
    if path == graph.path:
        return True
    first = next(one for one in graph.includes if one.path == path)
    configured = _defines_before_include(graph.outlines[first.source].directives)
    return not first.directive.conditions and not configured and _is_always_read(first.source, graph)


def _leading_lines(graph: IncludeGraph, edited: str) -> list[str]:
    """The directives that open the file, as far as it does no harm to read them twice."""
    paths = {one.directive: one.path for one in graph.includes if one.source == graph.path}
    lines: list[str] = []
    complete = 0
    for directive in graph.outlines[graph.path].directives:
        path = paths.get(directive)
        leads_to_edit = edited != graph.path and graph.entered_by.get(edited) == directive
        if not directive.leading or leads_to_edit or (path and not graph.outlines[path].is_guarded):
            break
        if directive.word != "pragma":
            lines.append(f'#include "{path}"' if path else f"#{directive.word} {directive.rest}")
        if not directive.conditions and directive.word in ("include", "endif"):
            complete = len(lines)
    return lines[:complete]


def _stand_ins(graph: IncludeGraph, installation: Installation | None) -> dict[str, list[str]]:
    headers = {"sycl/sycl.hpp", "CL/sycl.hpp", *(one.directive.header for one in graph.includes if one.path is None)}
    return {
        header: [f'#include "{file}"']
        for header in sorted(headers)
        if (file := shipped_file(header)) and not (installation and installation.holds(header))
        if not (installation and file == shipped_file("sycl/sycl.hpp"))
    }
