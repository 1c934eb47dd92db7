"""Keeping clang from ending a preamble in the middle of a directive's line."""

import re

_COMMENT = rb"/\*.*?\*/"
_BEFORE_DIRECTIVE = re.compile(rb"\*/[ \t]*#")
_OPENING_PIECE = re.compile(
    rb"\s+|//(?:\\\r?\n|[^\r\n])*|(?P<comment>%b)|#(?:\\\r?\n|\"[^\"\r\n]*\"|//[^\r\n]*|%b|[^\r\n])*"
    % (_COMMENT, _COMMENT),
    re.DOTALL,
)
_NO_LINE_END = re.compile(rb"[^\r\n]")


def with_sound_opening(source: bytes) -> bytes:
    """At the same length, without the block comments among the opening directives, if one leads up to a `#`.

    The preamble would end at that comment, and on a reparse the `#` would no longer count as the first on its line.
    """
    if not _BEFORE_DIRECTIVE.search(source):
        return source
    pieces, position = [], 0
    while piece := _OPENING_PIECE.match(source, position):
        pieces.append(_NO_LINE_END.sub(b" ", piece[0]) if piece["comment"] else piece[0])
        position = piece.end()
    return b"".join([*pieces, source[position:]])
