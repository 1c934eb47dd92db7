"""The signatures of a program's kernels as one host builds it, and how far they can be trusted."""

import re
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from cl_lsp.analysis.hosts.conditionals import Conditionals
from cl_lsp.analysis.model import Kernel, Severity, Span, Unit
from cl_lsp.analysis.model.host import Sizes, Stability
from cl_lsp.analysis.model.usage import AT_RUN_TIME
from cl_lsp.base.lexer import branches_at, code_only, without_directives
from cl_lsp.project.settings import Settings

# Some drivers let a qualifier on a pointer pass. A type that the host supplies costs only its own parameter.
_TOLERATED = ("access qualifier", "unknown type name")
_SIZE = re.compile(r"\w+=\(?\d+\w?\)?")  # a configured number is trusted; a type may be only one of several
_STRUCTURE = re.compile(r",|\*(?!\s*(?:\d|sizeof))|\bimage|\bsampler_t")
_DEVICE_MACRO = re.compile(r"cl_\w+|__\w+|FP_FAST_\w+")


class Certainty(NamedTuple):
    """How much is known of the macros that a host's build defines."""

    is_whole: bool = False  # all its source and all its options were seen
    decided: frozenset[str] = frozenset()  # else, these are known to be defined or not
    replaced: frozenset[str] = frozenset()  # the words that the host replaces in the source

    def is_open(self, macro: str) -> bool:
        return macro not in self.decided and (not self.is_whole or bool(_DEVICE_MACRO.fullmatch(macro)))


class KernelSource(NamedTuple):
    """The text of one program."""

    path: str
    identity: Hashable  # tells it from the file's other programs, through edits
    text: str  # for a kernel in a string, the file with all else blanked
    embedded: bool


class Signatures:
    """One compiled program. `headers` holds the text of each other file that it read."""

    def __init__(self, source: KernelSource, settings: Settings, unit: Unit, headers: Mapping[str, str]) -> None:
        self.source, self.headers = source, headers
        self.kernels = tuple(unit.kernels)
        self._settings, self._unit = settings, unit
        self._texts = {source.path: source.text, **headers}
        self._conditionals: dict[Certainty, Conditionals] = {}
        self._stability: dict[tuple[Span, str, Certainty], Stability] = {}

    def named(self, name: str) -> list[Kernel]:
        return [kernel for kernel in self.kernels if kernel.name == name]

    def stability(self, kernel: Kernel, certainty: Certainty) -> Stability:
        """Which parameters are sure to be as they are here. None if there may be more or fewer."""
        key = (kernel.span, kernel.name, certainty)
        if key not in self._stability:
            conditionals = self._conditionals_if(certainty)
            is_plain = not self._holds_open_directive(_signature(kernel), conditionals)
            stable = tuple(
                not conditionals.type_varies(argument.layout)
                and not conditionals.varies(argument.declaration)
                and (is_plain or not self._holds_open_directive(self._around(argument.span, kernel), conditionals))
                for argument in kernel.arguments
            )
            self._stability[key] = stable if self._has_fixed_count(kernel, certainty) else None
        return self._stability[key]

    def required_size(self, kernel: Kernel, certainty: Certainty) -> Sizes | None:
        conditionals, written = self._conditionals_if(certainty), kernel.work_group_span
        is_apart = written and not (written.start < kernel.span.start and conditionals.together(written, kernel.span))
        is_unsure = conditionals.varies(written) or (is_apart and written and conditionals.encloses(written))
        return None if is_unsure or written is None else kernel.work_group_size

    def may_take_more(self, kernel: Kernel, certainty: Certainty) -> bool:
        """Whether a macro that another build may define otherwise stands after the last parameter's name."""
        if not kernel.arguments or kernel.arguments[-1].span.path != kernel.extent.path:
            return False
        path, _, start = kernel.arguments[-1].span
        rest = code_only(self._texts.get(path, "")[start : _signature(kernel).end])
        return self._conditionals_if(certainty).is_unsure(rest.partition(")")[0])

    def cannot_define(self, name: str) -> bool:
        """Whether no build of this program, with any options, has a kernel of this name."""
        unit = self._unit
        if any(finding.code == "missing-include" for finding in unit.findings):
            return False
        if any("##" in code_only(text) for text in self._texts.values()):
            return False
        is_helper = any(function.name == name for function in unit.functions.values())
        is_absent = not self._occurrences(name) or (
            is_helper and not any(finding.severity is Severity.ERROR for finding in unit.findings)
        )
        return is_absent and bool(self.kernels) and not any(kernel.name.isupper() for kernel in self.kernels)

    def _has_fixed_count(self, kernel: Kernel, certainty: Certainty) -> bool:
        conditionals = self._conditionals_if(certainty)
        path, start, end = signature = _signature(kernel)
        errors = [
            finding
            for finding in self._unit.findings
            if finding.severity is Severity.ERROR and finding.code == "compile"
        ]
        errors = [finding for finding in errors if not finding.message.startswith(_TOLERATED)]
        written = code_only(self._texts.get(path, "")[start:end])
        if any(signature._replace(start=kernel.span.start).touches(finding.span) for finding in errors):
            return False
        if self._holds_open_directive(signature, conditionals) and not self._chooses_only_words(kernel, signature):
            return False
        if conditionals.encloses(kernel.span) and self._occurrences(kernel.name) > 1:  # it may have a twin
            return False
        # A macro or a placeholder may stand for any number of parameters.
        parts = re.split(r"[(),]", without_directives(written).partition(kernel.name)[2])
        return not any(len(part.replace("*", " ").split()) == 1 and conditionals.is_unsure(part) for part in parts)

    def _holds_open_directive(self, span: Span, conditionals: Conditionals) -> bool:
        marks = re.finditer("#", code_only(self._texts.get(span.path, "")[span.start : span.end]))
        return any(conditionals.encloses(span._replace(start=span.start + mark.start())) for mark in marks)

    def _chooses_only_words(self, kernel: Kernel, signature: Span) -> bool:
        """Whether each `#if` in a signature leaves the parameters, and which of them are pointers, as they are."""
        text = self._texts.get(signature.path, "")
        own = branches_at(text, kernel.span.start)
        marks = _STRUCTURE.finditer(without_directives(text), kernel.span.start, signature.end)
        return all(branches_at(text, mark.start()) == own for mark in marks)

    def _around(self, name: Span, kernel: Kernel) -> Span:
        """Returns all that stands between the commas around a parameter's name."""
        code, end = without_directives(self._texts.get(name.path, "")), _signature(kernel).end
        before, after = code.rfind(",", kernel.span.end, name.start), code.find(",", name.end, end)
        return Span(name.path, max(kernel.span.end, before), after if after >= 0 else end)

    def _occurrences(self, name: str) -> int:
        return sum(len(re.findall(rf"\b{name}\b", code_only(text))) for text in self._texts.values() if name in text)

    def _conditionals_if(self, certainty: Certainty) -> Conditionals:
        if certainty not in self._conditionals:
            settings = self._settings
            from_host = {option[2:] for option, _ in settings.host_options}
            unsure = [finding.subject for finding in self._unit.findings if finding.code == "missing-define"]
            unsure += [
                re.split(r"[=(]", define)[0]
                for define in settings.defines
                if define not in from_host and not _SIZE.fullmatch(define)
            ]
            unsure += certainty.replaced
            unsure += [define.partition("=")[0] for define in from_host if define.endswith(AT_RUN_TIME)]
            self._conditionals[certainty] = Conditionals(self._texts.get, self._texts, unsure, certainty.is_open)
        return self._conditionals[certainty]


def _signature(kernel: Kernel) -> Span:
    return kernel.extent._replace(end=(kernel.body or kernel.extent).start)
