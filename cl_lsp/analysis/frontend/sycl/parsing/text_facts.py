"""What a plain search tells of one C++ file: its preprocessor directives, and the words that matter to SYCL."""

import re
from dataclasses import dataclass

from cl_lsp.base.lexer import Directive, code_only, directives

MEMBER_LAUNCHES = ("parallel_for", "parallel_for_work_group", "single_task")
_DISTINCT_LAUNCHES = (*MEMBER_LAUNCHES, "nd_launch")
# These are everyday words, so the text counts as a launch only beside their namespace.
_KHR_LAUNCHES = ("launch", "launch_reduce", "launch_grouped", "launch_grouped_reduce", "launch_task")
LAUNCH_NAMES = (*_DISTINCT_LAUNCHES, *_KHR_LAUNCHES)
LAUNCH_WORD = re.compile(rf"\b(?:{'|'.join(_DISTINCT_LAUNCHES)}|khr::launch\w*)\b")

_DEFINED = re.compile(r"(?:defined\s*\(?\s*)?([A-Za-z_]\w*)\s*\)?")
_SYCL_NAME = re.compile(r"sycl(?:\s*::|(?<=namespace sycl)\s*;|(?<=::sycl)\s*;)")
_STANDARD_NAME = re.compile(r"std::(\w+)")


@dataclass(frozen=True, slots=True)
class TextFacts:
    directives: tuple[Directive, ...]  # without the include guard
    is_guarded: bool
    names_sycl: bool
    has_launch: bool
    names_khr: bool
    names_function_kernel: bool  # or may do so
    has_auto_parameter: bool
    standard_names: frozenset[str]  # what follows `std::`


def text_facts(text: str) -> TextFacts:
    code, found = code_only(text), directives(text)
    names_khr = "::khr" in code or "khr::" in code
    return TextFacts(
        tuple(directive for directive in found if not directive.is_guard),
        any(directive.is_guard or (directive.name, directive.rest) == ("pragma", "once") for directive in found),
        bool(_SYCL_NAME.search(code)),
        any(name in code for name in _DISTINCT_LAUNCHES) or (names_khr and "launch" in code),
        names_khr,
        "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY" in code or ("syclcompat" in code and "launch" in code),
        bool(re.search(r"\]\s*\((?:const\s+)?auto\b", code)),
        frozenset(_STANDARD_NAME.findall(code)),
    )


def macros_tested_by(conditions: list[Directive]) -> list[str]:
    """Returns the macros that must be defined for these branches to be active, as far as they plainly say."""
    tests = (branch.rest for branch in conditions if branch.name in ("if", "ifdef", "elif", "elifdef"))
    return [needed[1] for needed in map(_DEFINED.fullmatch, tests) if needed]
