"""A file as it has been read and checked: what fixes and figures are made from."""

from dataclasses import dataclass

from cl_lsp.analysis.frontend.reader import Program, Reader
from cl_lsp.analysis.model import Finding, Related
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources


@dataclass(frozen=True, slots=True)
class Part:
    """One program of a file, as compiled for one group of devices."""

    reader: Reader  # its syntax tree is valid until the session next reads this file
    program: Program
    context: Context
    findings: tuple[Finding, ...]
    notes: tuple[Related, ...] = ()  # what slow rules say of each kernel


@dataclass(frozen=True, slots=True)
class Analysis:
    request: Request
    sources: Sources
    parts: tuple[Part, ...]
    linkage: Linkage | None  # if the file is an OpenCL host
    findings: tuple[Finding, ...]  # those that the user sees
    raw_findings: tuple[Finding, ...]  # before settings and comments silence any
    dependencies: frozenset[str]

    def part_of(self, finding: Finding) -> Part | None:
        """Returns the program that drew the finding, or else the first in whose code it stands."""
        for part in self.parts:
            if finding in part.findings:
                return part
        for part in self.parts if finding.shortfalls else ():  # it may have been joined with another device's
            own = (other for other in part.findings if (other.span, other.code) == (finding.span, finding.code))
            if any(other.shortfalls[:1] == finding.shortfalls[:1] for other in own):
                return part
        _, start, end = finding.span
        return next((part for part in self.parts if part.program.text[start:end].strip()), None)
