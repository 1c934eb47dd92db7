"""What a project offers a kernel file that does not compile alone: macros, an includer, and files to put in front."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.frontend.analysed import Part
from cl_lsp.analysis.frontend.includes import KERNEL_DEFINITION, reachable_headers
from cl_lsp.analysis.frontend.opencl.diagnostics.pasted import pasted_at
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.hosts.conditionals import enabling_macros
from cl_lsp.analysis.model import Finding, Span
from cl_lsp.analysis.model.usage import AT_RUN_TIME, FILE_IN_FRONT, PART_OF, Options
from cl_lsp.analysis.session.guessing.preludes import headers_read_by_hosts, joined_by_scripts, preludes
from cl_lsp.base.lexer import IDENTIFIER, code_only, defined_macros, directives, macro_name, without_directives
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, suffix
from cl_lsp.project.listing import closest_first
from cl_lsp.project.supplied import STD, Supply, supplies_of

Faults = list[tuple[Part, Finding]]

_INCLUDERS_TRIED = 2
_LIBRARIES_SEARCHED = 400


def supplied_at_run_time(faults: Faults) -> Options:
    """Returns an option of unknown value for each missing name that the project's hosts define somewhere."""
    found: dict[str, Span] = {}
    for part, finding in faults:
        program = part.program
        pasted = pasted_at(finding.span, program)
        for name in [pasted] if pasted and finding.code == "compile" else _lacking(finding):
            supplies = supplies_of(name, program.path, program.workspace)
            if supplies and (supplies[0].is_explicit or name == pasted or _may_be_macro(name, finding, program)):
                found.setdefault(name, supplies[0].span)
    return tuple((f"-D{name}={AT_RUN_TIME}", span) for name, span in found.items())


def _may_be_macro(name: str, lack: Finding, program: Program) -> bool:
    """A host quotes many words, and a misspelt variable may be one of them."""
    if lack.code == "missing-include" and name in defined_macros(program.sources.text(lack.subject) or ""):
        return True
    return lack.message.startswith("unknown type name") or (lack.code != "compile" and not name.islower())


def skips_kernels(part: Part) -> bool:
    """Whether the text has more kernels than were compiled, and the hosts' options may not all be known."""
    written = len(KERNEL_DEFINITION.findall(code_only(part.program.text)))
    return written > len(part.context.unit.kernels) and not part.program.settings.built_without_std


def switches_of_kernels(parts: tuple[Part, ...]) -> Options:
    """Returns the macros that the project can define, and for want of which kernels are skipped."""
    found: dict[str, Span] = {}
    for part in parts:
        program, code = part.program, code_only(part.program.text)
        starts = [match.start() for match in KERNEL_DEFINITION.finditer(code)] if skips_kernels(part) else []
        for name in dict.fromkeys(name for start in starts for name in enabling_macros(program.text, start)):
            is_value = re.search(rf"\b{name}\b", without_directives(code))
            if not is_value and not name.startswith(("cl_", "__")) and not _is_given(name, program):
                supplies = supplies_of(name, program.path, program.workspace)
                if supplies and supplies[0].is_explicit:
                    found[name] = supplies[0].span
    return tuple((f"-D{name}=1", span) for name, span in found.items())


def _is_given(macro: str, program: Program) -> bool:
    return macro in map(macro_name, program.settings.defines)


def offers(faults: Faults, taken: Options, read: frozenset[str]) -> Iterator[Options]:
    """Yields sets of options to try in place of those `taken`, the likeliest first."""
    program = faults[0][0].program
    if not program.embedded and not program.settings.part_of:
        for includer in _includers(program)[:_INCLUDERS_TRIED]:
            yield (*taken, (PART_OF + includer, Span(includer, 0, 0)))
    if any("std = " in finding.message for _, finding in faults) and not program.settings.built_without_std:
        for supply in supplies_of(STD, program.path, program.workspace)[:1]:
            yield (*taken, (f"-cl-std={AT_RUN_TIME}", supply.span))
    for supply in _switches(program, faults):
        yield (*taken, (f"-D{supply.name}={supply.value or 1}", supply.span))
    in_front = [option.removeprefix(FILE_IN_FRONT) for option, _ in taken if option.startswith(FILE_IN_FRONT)]
    others = tuple(option for option in taken if not option[0].startswith(FILE_IN_FRONT))
    for files in preludes(program, _unknown_names(faults), _candidates(faults, read), in_front):
        yield (*others, *((FILE_IN_FRONT + path, Span(path, 0, 0)) for path in files))


def _unknown_names(faults: Faults) -> set[str]:
    names = {name for _, finding in faults for name in _lacking(finding)}
    for part, finding in faults:
        if finding.code == "compile" and not finding.subject:  # an unknown macro can cause any error
            text, start = part.program.text_of(finding.span.path), finding.span.start
            names.update(filter(str.isupper, IDENTIFIER.findall(text[line_start(text, start) : line_end(text, start)])))
    return names


def _candidates(faults: Faults, read: frozenset[str]) -> list[str]:
    """Returns the files that could be put in front, less those that are read already."""
    part = faults[0][0]
    path = part.program.path
    libraries = [other for other in part.program.workspace.files() if suffix(other) in OPENCL_SUFFIXES]
    nearby = [finding.subject for _, finding in faults if finding.names]
    nearby += [*joined_by_scripts(part.program), *headers_read_by_hosts(part.program)]
    found = dict.fromkeys([*nearby, *closest_first(libraries, path)[:_LIBRARIES_SEARCHED]])
    return [other for other in found if other != path and other not in read]


def _lacking(finding: Finding) -> list[str]:
    if finding.code == "missing-include":
        return list(finding.names)
    return finding.subject.split()


def _includers(program: Program) -> list[str]:
    """Those that nothing includes in turn come first: only they have all that stands in front."""
    graph = program.workspace.includes
    found = [path for path in graph.includers(program.path, OPENCL_SUFFIXES) if suffix(path) in OPENCL_SUFFIXES]
    return sorted(found, key=lambda path: any(graph.includers(path, OPENCL_SUFFIXES)))


def _switches(program: Program, faults: Faults) -> Iterator[Supply]:
    """Yields the macros that hosts always give one value, and on which an include or a missing name hangs."""
    lacking = {name for _, finding in faults for name in _lacking(finding)}
    tested: dict[str, None] = {}
    for path in (program.path, *reachable_headers(program).headers):
        for directive in directives(program.text_of(path)):
            if directive.name in ("include", "error") or directive.macro in lacking:
                tested |= dict.fromkeys(name for test in directive.conditions for name in IDENTIFIER.findall(test.rest))
    for name in (name for name in tested if not _is_given(name, program)):
        explicit = [supply for supply in supplies_of(name, program.path, program.workspace) if supply.is_explicit]
        if len({supply.value for supply in explicit}) == 1 and explicit[0].value is not None:
            yield explicit[0]
