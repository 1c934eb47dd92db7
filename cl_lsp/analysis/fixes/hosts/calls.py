"""Whether the calls that pass a kernel's arguments can be rewritten, with none left behind and no other changed."""

import re
from collections.abc import Collection, Iterator

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.model.host import ArgumentSet, CallStyle, Host, HostLanguage, Spelling
from cl_lsp.base.edits import apply_edits
from cl_lsp.base.lexer import IDENTIFIER, code_only
from cl_lsp.base.sources import Sources

COUNTER = re.compile(r"\+\+\s*\w+|\w+\s*\+\+")
_INDEX = rf"\s*(?:\d+|{COUNTER.pattern})\s*,"
_ENDS_A_TYPE = re.compile(r"(?:[>*&]|\b(?!(?:return|else|do)\b)\w+)\s*\Z")
_LOOK_BACK = 40


def are_shared(sets: Collection[ArgumentSet], host: Host) -> bool:
    """Whether one written call also serves another kernel, or another index."""
    roles = {(call.spelling.value, call.kernel.name, call.index) for call in host.sets if call.spelling}
    places = [place for place, _, _ in roles]
    return any(call.spelling and places.count(call.spelling.value) > 1 for call in sets)


def require_rewritable(sets: Collection[ArgumentSet], host: Host, sources: Sources) -> None:
    """Raises `CannotFollowError` if a rewrite of these calls, which are for one kernel, might not be all it takes."""
    spellings = list(dict.fromkeys(call.spelling for call in sets if call.spelling))
    if are_shared(sets, host):
        raise CannotFollowError
    if host.language is not HostLanguage.PYTHON and (
        _has_unreached_call(spellings, host, sources)
        or _is_counter_moved(spellings, sources)
        or any(_is_type_shared(types, sets, host, sources) for types in _functor_types(spellings))
    ):
        raise CannotFollowError


def written_call(call: ArgumentSet) -> Span:
    return call.spelling.call if call.spelling else call.span


def respelt(spelling: Spelling, parts: dict[Span | None, str], sources: Sources) -> str:
    """Returns the call with other text for some of its parts."""
    start = spelling.call.start
    if not all(span is None or spelling.call.contains(span) for span in parts):
        raise CannotFollowError
    edits = [Edit(Span("", span.start - start, span.end - start), text) for span, text in parts.items() if span]
    return apply_edits(sources.slice(spelling.call), edits)


def _has_unreached_call(spellings: list[Spelling], host: Host, sources: Sources) -> bool:
    """The reader skips a branch that a constant turns off, but its calls must be right once it is turned on."""
    seen = [*map(written_call, host.sets)]
    for path, style, receiver in {(each.call.path, each.style, sources.slice(each.kernel)) for each in spellings}:
        code = _code(path, sources)
        for match in re.finditer(_call_on(receiver, style), code):
            before = code[max(0, match.start() - _LOOK_BACK) : match.start()]
            is_declaration = style is CallStyle.LIST and _ENDS_A_TYPE.search(before)
            if not is_declaration and not any(span.touches(Span(path, *match.span())) for span in seen):
                return True
    return False


def _call_on(receiver: str, style: CallStyle) -> str:
    if style is CallStyle.C:
        return rf"\bclSetKernelArg\w*\s*\(\s*{_loosely(receiver)}\s*,{_INDEX}"
    if style is CallStyle.METHOD:
        return rf"(?<![\w.>]){_loosely(receiver.partition('setArg')[0])}\s*setArg\b[^(;]*\({_INDEX}"
    return rf"(?<![\w.>]){_loosely(receiver)}\s*\("


def _is_counter_moved(spellings: list[Spelling], sources: Sources) -> bool:
    """Whether a counter of indices is set between the calls, as in `next = 3`. It would not follow."""
    uses: dict[tuple[str, str], list[int]] = {}
    for index in (each.index for each in spellings if each.index):
        if COUNTER.fullmatch(written := sources.slice(index)):
            uses.setdefault((index.path, written.strip("+ \t")), []).append(index.start)
    return any(
        re.search(rf"\b{name}\s*(?:[-+]=|=(?!=|\s*0[uU]?\s*[;,]))", _code(path, sources)[min(starts) : max(starts)])
        for (path, name), starts in uses.items()
    )


def _functor_types(spellings: list[Spelling]) -> Iterator[Span]:
    """Yields the template arguments of each functor, as one span."""
    for call in {each.call for each in spellings if each.style is CallStyle.LIST}:
        if types := sorted(each.declared_type for each in spellings if each.call == call and each.declared_type):
            yield types[0]._replace(end=types[-1].end)


def _is_type_shared(types: Span, sets: Collection[ArgumentSet], host: Host, sources: Sources) -> bool:
    """Whether a functor's type also declares another kernel's, or is written again, as for a parameter or a member."""
    code, names = _code(types.path, sources), {call.kernel.name for call in sets}
    statement = types._replace(end=code.find(";", types.end))
    if any(kernel.name not in names and statement.contains(kernel.span) for kernel in host.kernels):
        return True
    followed = [call.spelling.declared_type for call in host.sets if call.spelling and call.spelling.declared_type]
    again = rf"\b(?:KernelFunctor|make_kernel)\s*<\s*{_loosely(code[types.start : types.end])}\s*>"
    return any(
        not any(map(Span(path, *match.span()).contains, followed))
        for path in (host.path, *host.other_files)
        for match in re.finditer(again, _code(path, sources))
    )


def _loosely(code: str) -> str:
    """Returns a pattern for the same code with any spacing."""
    return r"\s*".join(map(re.escape, re.findall(rf"{IDENTIFIER.pattern}|\S", code)))


def _code(path: str, sources: Sources) -> str:
    return code_only(sources.text(path) or "")
