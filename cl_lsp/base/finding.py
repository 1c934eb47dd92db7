"""What is wrong, and the edits that mend it."""

from dataclasses import dataclass
from enum import StrEnum

from cl_lsp.base.shortfalls import Shortfall
from cl_lsp.base.span import Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFORMATION = "information"
    HINT = "hint"


@dataclass(frozen=True, slots=True)
class Related:
    span: Span
    message: str


@dataclass(frozen=True, slots=True)
class Advice(Related):
    """Why a fix is not offered, and what to do by hand."""


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces `span` with `text`. A file that does not exist is created."""

    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    id: str
    title: str
    edits: tuple[Edit, ...]
    safe: bool = False  # behaviour and interface stay the same
    complete: bool = True  # it mends the finding, and does not merely help; such fixes are listed first


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Severity
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()  # the cheap ones; `queries.Fixes` adds those built on request
    subject: str = ""  # what it is about, for fixes: an argument, a macro, a header
    covers: tuple[Span, ...] = ()  # besides `span`, where the compiler errors that it explains stand
    names: tuple[str, ...] = ()  # what a file that is not included would supply, or what a host works out
    unnecessary: bool = False  # editors fade the text
    origin: Span | None = None  # where it really stands, if it was moved here from another file
    shortfalls: tuple[Shortfall, ...] = ()  # the devices that it is about, as the message words them


NOT_CHECKED = "not-checked"
GAP_CODES = (NOT_CHECKED, "unknown-size", "analysis-limit")  # the findings that say that something was not checked


def not_checked(span: Span, cause: str, message: str) -> Finding:
    """Reports a part that was skipped, capped or guessed. The message gives the reason and the remedy.

    Of the notes with one `cause` in a file, the first is shown, and it links to the others.
    """
    return Finding(NOT_CHECKED, Severity.INFORMATION, span, message, subject=cause)


def is_lack(finding: Finding) -> bool:
    """Whether a finding may come from something that the host supplies."""
    if finding.code == "compile":
        return finding.severity is Severity.ERROR
    return finding.code.startswith("missing-") and finding.severity is not Severity.INFORMATION
