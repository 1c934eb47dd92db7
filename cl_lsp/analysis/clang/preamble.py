"""The two openings of a file with which a preamble would change how clang reads it."""

import re

_COMMENT = rb"/\*.*?\*/"
_BEFORE_DIRECTIVE = re.compile(rb"\*/[ \t]*#")
_OPENING_PIECE = re.compile(
    rb"\s+|//(?:\\\r?\n|[^\r\n])*|(?P<comment>%b)|#(?:\\\r?\n|\"[^\"\r\n]*\"|//[^\r\n]*|%b|[^\r\n])*"
    % (_COMMENT, _COMMENT),
    re.DOTALL,
)
_LOOP_PRAGMA = re.compile(rb"#\s*pragma\s+(?:(?:GCC\s+)?(?:no)?unroll|clang\s+loop)")
_NO_LINE_END = re.compile(rb"[^\r\n]")


def opens_with_loop_pragma(source: bytes) -> bool:
    """Whether one stands before any code. It spoils the next declaration, unless a preamble ends between the two."""
    position = 0
    while piece := _OPENING_PIECE.match(source, position):
        if _LOOP_PRAGMA.match(piece[0]):
            return True
        position = piece.end()
    return False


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
