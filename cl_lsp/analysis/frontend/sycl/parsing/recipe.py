"""How a SYCL file is handed to clang.

Clang is given a small entry file: a prelude of headers, which it precompiles, then an include of the user's file.
Function bodies in the prelude are skipped, so the project's headers stay out of it and are parsed on every edit.
Only where they are too large for that do they join the prelude, and then nothing is skipped.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cl_lsp.analysis.clang.cpp_flags import is_system_header, standard_library_arguments
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles, forced_includes
from cl_lsp.analysis.frontend.sycl.parsing.installed import Installation
from cl_lsp.analysis.frontend.sycl.parsing.shipped import (
    ALWAYS_INCLUDED,
    INCLUDE,
    implied_headers,
    is_standard_header,
    shipped_file,
    substitute_for,
)
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_WORD
from cl_lsp.base.lexer import IDENTIFIER, macro_name
from cl_lsp.project.settings import Settings

LARGE_HEADER_BYTES = 400_000
ENTRY = os.path.join(INCLUDE, "entry.cpp")  # clang precompiles nothing for a file that is not on disk
GENERATED = os.path.join(INCLUDE, "generated")  # no such folder: its files exist only in memory

_COMPILER_MACROS = (
    "SYCL_LANGUAGE_VERSION=202012L",
    'SYCL_EXTERNAL=__attribute__((annotate("external")))',
    "__SYCL_UNNAMED_LAMBDA__=1",
    '__builtin_sycl_unique_stable_name(...)=""',
    "__INTEL_LLVM_COMPILER=20250302",
    "__INTEL_CLANG_COMPILER=20250302",
)
# An SDK's device branches need DPC++'s own compiler, so only the user's code sees these.
DEVICE_MACROS = ("__SYCL_DEVICE_ONLY__", "__SPIR__", "__SPIR64__")
# Clang drops the attribute that DPC++ makes of a function's property, but keeps an annotation.
_PROPERTY_MACRO = (
    "#undef SYCL_EXT_ONEAPI_FUNCTION_PROPERTY",
    "#define SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(...) __attribute__((annotate(#__VA_ARGS__)))",
)
_CONFIGURES_LIBRARY = re.compile(r"_[A-Z]\w*(?<!_)|(?:SYCL|DPCT|ACPP|HIPSYCL|ONEDPL)_\w+|NOMINMAX|NDEBUG")
_OLD_STANDARD = re.compile(r"--?std=(?:c|gnu)\+\+(?:98|03|0x|11|1y|14)")
_CPP20_HEADERS = frozenset({"bit", "compare", "concepts", "format", "numbers", "ranges", "source_location", "span"})


@dataclass(frozen=True, slots=True)
class Recipe:
    """Two equal recipes can share one precompiled prelude."""

    arguments: tuple[str, ...]
    generated: tuple[tuple[str, str], ...]  # the prelude's files, and the stand-ins for SDK headers
    skips_bodies: bool
    precompiled: tuple[tuple[str, object], ...]  # the revisions of the project's headers in the prelude

    def with_instances_precompiled(self) -> "Recipe":
        """Otherwise every parse instantiates the templates that the prelude's functions use."""
        return replace(self, arguments=(*self.arguments, "-fpch-instantiate-templates"))

    def files(self, source: str) -> dict[str, str]:
        return {**dict(self.generated), ENTRY: entry_text(source)}


def entry_text(source: str, preface: str = "", prelude: str = os.path.join(GENERATED, "prelude.hpp")) -> str:
    # The semicolon ends the part that is precompiled.
    return f'#include "{prelude}"\n;\n{preface}#include "{source}"\n'


def recipe_for(graph: SyclFiles, program: Program, installation: Installation | None, *, for_host: bool) -> Recipe:
    side = [] if for_host else [f"#define {macro} 1" for macro in DEVICE_MACROS]
    project = list(_leading_lines(graph, program.path)) if graph.header_bytes > LARGE_HEADER_BYTES else []
    precompiles_project = any(line.startswith('#include "') for line in project)
    forced = [f'#include "{path}"' for path in forced_includes(program.settings)]
    wrappers = list(_missing_wrappers(graph, program))
    system = _system_lines(graph, program.settings, installation)
    generated = {
        # One enclosing declaration spares clang from listing thousands after each edit.
        "system.hpp": ["#pragma clang system_header", 'extern "C++" {', *system, "}"],
        "prelude.hpp": ['#include "system.hpp"', *side, *_PROPERTY_MACRO, *forced, *project, *wrappers],
        **_stand_ins(graph, installation),
    }
    files = {os.path.join(GENERATED, name): "\n".join(lines) + "\n" for name, lines in generated.items()}
    # An SDK's launches instantiate a generic lambda only if their bodies are read.
    needs_sdk_bodies = installation and any(facts.has_auto_parameter for facts in graph.facts.values())
    keeps_bodies = bool(precompiles_project or forced or needs_sdk_bodies)
    headers = graph.tree.revisions.items() if precompiles_project or forced else ()
    return Recipe(
        _arguments(graph, program.settings, installation),
        tuple({**files, **dict.fromkeys(sorted(graph.tree.unreadable), "")}.items()),
        not keeps_bodies,
        tuple((path, revision) for path, revision in headers if path != program.path),
    )


def reparsed_files(graph: SyclFiles, settings: Settings) -> frozenset[str]:
    """The project's files that are sure to be outside the prelude."""
    may_be_precompiled = graph.header_bytes > LARGE_HEADER_BYTES or forced_includes(settings)
    return frozenset([graph.path] if may_be_precompiled else graph.facts.keys() - graph.tree.unreadable)


def with_macros_for(words: re.Pattern[str], graph: SyclFiles, program: Program) -> set[str]:
    """The listed wrappers' names, and the macros that lead to one of them or to `words`."""
    wrappers = {name.rpartition("::")[2] for name in program.settings.sycl_wrappers}
    macros = [
        directive for facts in graph.facts.values() for directive in facts.directives if directive.name == "define"
    ]
    names = wrappers | {macro.macro for macro in macros if words.search(macro.rest)}
    count = 0
    while count != len(names):
        count = len(names)
        names |= {macro.macro for macro in macros if not names.isdisjoint(IDENTIFIER.findall(macro.rest))}
    return names


def launching_files(graph: SyclFiles, program: Program) -> frozenset[str]:
    """The files that may hold a launch: those that name one, a listed wrapper, or a macro for either."""
    names = with_macros_for(LAUNCH_WORD, graph, program)
    return frozenset(
        path
        for path, facts in graph.facts.items()
        if facts.has_launch or any(name in (program.sources.text(path) or "") for name in names)
    ) | {graph.path, program.path}


def _arguments(graph: SyclFiles, settings: Settings, installation: Installation | None) -> tuple[str, ...]:
    headers = {include.directive.header for include in graph.tree.includes if not include.directive.conditions}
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
        f"-I{GENERATED}",
        *(f"-I{folder}" for folder in settings.include),
        *kept,
        *(f"-D{define}" for define in settings.defines),
        *(f"-I{folder}" for folder in graph.tree.guessed_folders),
        *(f"-isystem{folder}" for folder in (installation.folders if installation else ())),
        *standard_library_arguments(),
    )


def _system_lines(graph: SyclFiles, settings: Settings, installation: Installation | None) -> Iterator[str]:
    for directive in (directive for facts in graph.facts.values() for directive in facts.directives):
        is_plain = directive.name == "define" and "(" not in directive.rest and not directive.conditions
        if is_plain and _CONFIGURES_LIBRARY.fullmatch(directive.macro):
            yield f"#define {directive.rest}"
    # A project's -DN=4 must not reach a template parameter of that name.
    hidden = [name for name in dict.fromkeys(map(macro_name, settings.defines)) if not _CONFIGURES_LIBRARY.match(name)]
    yield from (f'#pragma push_macro("{name}")\n#undef {name}' for name in hidden)
    yield "#include <sycl/sycl.hpp>"
    if not installation and any(facts.names_khr for facts in graph.facts.values()):
        yield f'#include "{os.path.join(INCLUDE, "extensions", "khr.hpp")}"'
    yield from map(_optional_include, _shared_headers(graph))
    yield from (f'#pragma pop_macro("{name}")' for name in hidden)
    yield from map(_optional_include, _other_libraries(graph))


def _optional_include(header: str) -> str:
    return f"#if __has_include(<{header}>)\n#include <{header}>\n#endif"


def _shared_headers(graph: SyclFiles) -> list[str]:
    """The standard library's and the shipped ones, in an order that other files arrive at too."""
    outside = [include.directive for include in graph.tree.includes if include.path is None]
    standard = {directive.header for directive in outside if is_standard_header(directive.header)} - ALWAYS_INCLUDED
    shipped = {directive.header for directive in outside if shipped_file(directive.header) and not directive.conditions}
    implied = implied_headers({name for facts in graph.facts.values() for name in facts.standard_names})
    return [*sorted(standard | implied), *sorted(shipped - {"sycl/sycl.hpp", "CL/sycl.hpp"})]


def _other_libraries(graph: SyclFiles) -> list[str]:
    """The system's other headers, but not one that a macro before it may configure."""
    headers = [
        directive.header
        for source, directive, path in graph.tree.includes
        if path is None and not directive.conditions and _is_plainly_read(source, graph)
    ]
    return [
        header
        for header in dict.fromkeys(headers)
        if header and not (is_standard_header(header) or shipped_file(header) or _is_absent(header, graph))
    ]


def _is_absent(header: str, graph: SyclFiles) -> bool:
    """A name that is still being typed must not change the prelude at each letter."""
    return header in graph.missing and (bool(substitute_for(header)) or not is_system_header(header))


def _is_plainly_read(path: str, graph: SyclFiles) -> bool:
    """Whether the file is reached without a condition, and no definition on the way comes before an include."""
    words = [directive.name for directive in graph.facts[path].directives]
    if "define" in words and "include" in words[words.index("define") :]:
        return False
    if path == graph.path:
        return True
    first = next(include for include in graph.tree.includes if include.path == path)
    return not first.directive.conditions and _is_plainly_read(first.source, graph)


def _leading_lines(graph: SyclFiles, edited: str) -> list[str]:
    """The directives that open the file, as far as it does no harm to read them twice."""
    paths = {include.directive: include.path for include in graph.tree.includes if include.source == graph.path}
    lines: list[str] = []
    complete = 0
    for directive in graph.facts[graph.path].directives:
        path = paths.get(directive)
        leads_to_edit = edited != graph.path and graph.tree.headers.get(edited) == directive
        if not directive.is_leading or leads_to_edit or (path and not graph.facts[path].is_guarded):
            break
        if directive.name != "pragma":
            lines.append(f'#include "{path}"' if path else f"#{directive.name} {directive.rest}")
        if not directive.conditions and directive.name in ("include", "endif"):
            complete = len(lines)
    return lines[:complete]


def _missing_wrappers(graph: SyclFiles, program: Program) -> Iterator[str]:
    """Clang skips a call into an unknown namespace, lambda and all, so a listed wrapper needs some declaration."""
    for wrapper in program.settings.sycl_wrappers if graph.missing else ():
        *scopes, name = wrapper.lstrip(":").split("::")
        declares = re.compile(rf"\b(?:class|struct|namespace)\s+(?:{'|'.join(map(re.escape, scopes))})\s*[:={{]")
        if scopes and not any(declares.search(program.sources.text(path) or "") for path in graph.facts):
            yield f"namespace {'::'.join(scopes)} {{ template <class...> void {name}(...); }}"


def _stand_ins(graph: SyclFiles, installation: Installation | None) -> dict[str, list[str]]:
    headers = {
        "sycl/sycl.hpp",
        "CL/sycl.hpp",
        *(include.directive.header for include in graph.tree.includes if include.path is None),
    }
    substitutes = {header: [f'#include "{file}"'] for header in graph.missing if (file := substitute_for(header))}
    return substitutes | {
        header: [f'#include "{file}"']
        for header in sorted(headers)
        if (file := shipped_file(header)) and not (installation and installation.holds(header))
        if not (installation and file == shipped_file("sycl/sycl.hpp"))
    }
