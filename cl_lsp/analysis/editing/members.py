"""What stands after a dot: the type of the expression before it, and that type's fields or components."""

import re

from cl_lsp.analysis.editing.builtins import builtin
from cl_lsp.analysis.editing.code import WORD
from cl_lsp.analysis.editing.index import MEMBERS, Role, Symbol, tag_key
from cl_lsp.analysis.editing.macros import macro_body
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.brackets import split_at_commas, with_depth

VECTOR = re.compile(r"(u?(?:char|short|int|long)|half|float|double)(2|3|4|8|16)")
_HALVES = {"lo": "The lower half", "hi": "The upper half", "even": "The even components", "odd": "The odd components"}
_DIGITS = "0123456789abcdef"
_MAX_STEPS = 32  # through typedefs, macros and nested expressions, any of which may be circular


def accessor_before(view: View, offset: int) -> int | None:
    """Where the `.` or `->` starts that precedes a name at `offset`."""
    end = view.code.before(offset)
    if view.code.masked.endswith("->", 0, end):
        return end - 2
    return end - 1 if view.code.masked.endswith(".", 0, end) and not view.code.masked.endswith("..", 0, end) else None


def owner_type(view: View, accessor: int, steps: int = 0) -> str:
    """The type whose member follows the accessor: a vector's name, a record's key, or empty if it is not known."""
    end = view.code.before(accessor)
    if view.code.masked[end - 1 : end] in ("{", ","):
        return _initialized_type(view, accessor, steps)
    return _expression_type(view, end, steps)


def members_of(view: View, owner: str) -> list[Symbol]:
    return [symbol for symbol in view.symbols() if symbol.owner == owner and symbol.role in MEMBERS] if owner else []


def member(view: View, owner: str, name: str) -> Symbol | None:
    found = [symbol for symbol in view.named(name) if symbol.owner == owner and symbol.role in MEMBERS]
    return min(found, key=lambda symbol: symbol.is_guessed, default=None)


def swizzle_type(vector: str, swizzle: str) -> str:
    """The type that selecting these components gives; empty if the vector does not have them."""
    match = VECTOR.fullmatch(vector)
    if match is None:
        return ""
    width = int(match[2])
    if swizzle in _HALVES:
        count = (width + 1) // 2
    else:
        letters = swizzle[1:].lower() if swizzle[0] in "sS" else swizzle
        alphabets = [_DIGITS] if swizzle[0] in "sS" else ["xyzw", "rgba"]
        count = len(letters) if any(set(letters) <= set(alphabet[:width]) for alphabet in alphabets) else 0
    return match[1] if count == 1 else f"{match[1]}{count}" if count in (2, 3, 4, 8, 16) else ""


def swizzles(vector: str, typed: str, version: int) -> list[str]:
    """The usual selections, and those that go on from what has been typed."""
    usual = ["x", "y", "z", "w", "xy", "xyz", "xyzw", *(f"s{digit}" for digit in _DIGITS), *_HALVES]
    colours = "rgba" if version >= 300 else ""
    onward = (
        [typed, *(typed + letter for letter in f"xyzw{colours}{_DIGITS if typed[0] in 'sS' else ''}")] if typed else []
    )
    candidates = dict.fromkeys([*usual, *colours, *onward])
    return [name for name in candidates if swizzle_type(vector, name) and (colours or name[0] not in "rgba")]


def describe_swizzle(vector: str, swizzle: str) -> str:
    return f"{_HALVES.get(swizzle, 'Selects components')} of a {vector}."


def _expression_type(view: View, end: int, steps: int) -> str:
    """Of the postfix expression that ends at `end`. Pointers and arrays count as what they hold."""
    code = view.code
    last = code.masked[end - 1 : end]
    if steps > _MAX_STEPS:
        return ""
    if last not in ("]", ")"):
        return _name_type(view, code.word_start(end), end, steps + 1)
    opening = code.opening(end - 1)
    if opening is None:
        return ""
    before = code.before(opening)
    if last == "]":
        return _expression_type(view, before, steps + 1)
    if code.word_before(opening) not in ("", "return", "else"):
        return _name_type(view, code.word_start(before), before, steps + 1) or _first_argument(view, opening, steps)
    cast = code.opening(before - 1) if code.masked.endswith(")", 0, before) else None  # `(float4)(…)`
    return (cast is not None and _cast_type(view, cast, steps)) or _parenthesized_type(view, opening, end - 1, steps)


def _parenthesized_type(view: View, opening: int, closing: int, steps: int) -> str:
    """A cast's type, or else that of the first operand that has members: `(*p)`, `(p + i)`, `(2 * v)`."""
    inside = view.code.masked[opening + 1 : closing]
    if (cast := re.match(r"[\s*]*\(", inside)) and (found := _cast_type(view, opening + cast.end(), steps)):
        return found
    for match, depth in with_depth(re.finditer(r"[(\[)\]]|(?<=[\w)\]\s])(?:[+*/:]|-(?!>))|$", inside)):
        if depth == 0 and match[0] not in (")", "]"):
            found = _expression_type(view, view.code.before(opening + 1 + match.start()), steps + _MAX_STEPS // 4)
            if VECTOR.fullmatch(found) or members_of(view, found):
                return found
    return ""


def _first_argument(view: View, opening: int, steps: int) -> str:
    """Most generic built-ins return the type that they are given."""
    entry = builtin(view.code.word_before(opening))
    if entry is None or not entry.forms[0].label.startswith(("gentype ", "floatn ")):
        return ""
    _, end = next(split_at_commas(view.code.masked, opening + 1, len(view.code.masked)))
    return _parenthesized_type(view, opening, end, steps)


def _cast_type(view: View, opening: int, steps: int) -> str:
    cast = re.compile(r"\(([\w\s*]+)\)").match(view.code.masked, opening)
    return _written_type(view, cast[1], opening, steps) if cast else ""


def _written_type(view: View, written: str, offset: int, steps: int) -> str:
    words = WORD.findall(written)
    if len(words) > 1 and words[-2] in ("struct", "union"):
        return tag_key(words[-1])
    return next(filter(None, (_type_named(view, word, offset, steps + 1) for word in reversed(words))), "")


def _type_named(view: View, name: str, offset: int, steps: int) -> str:
    if VECTOR.fullmatch(name) or not name.isidentifier():
        return name
    if steps > _MAX_STEPS:
        return ""
    if macro := view.macro(name, offset):
        return _written_type(view, macro_body(macro)[:100], offset, steps + _MAX_STEPS // 4)
    symbol = view.lookup(name, offset, (Role.TYPEDEF,)) or view.lookup(name, offset, (Role.RECORD,))
    return _type_named(view, symbol.type, offset, steps + 1) if symbol else ""


def _name_type(view: View, start: int, end: int, steps: int) -> str:
    name = view.code.masked[start:end]
    if not name.isidentifier():
        return ""
    accessor = accessor_before(view, start)
    keys = view.main.uses.get(start, ())
    symbol = next((symbol for key in keys for symbol in view.with_key(name, key)), None)
    if symbol is None and accessor is not None:
        owner = owner_type(view, accessor, steps)
        if VECTOR.fullmatch(owner):
            return swizzle_type(owner, name)
        symbol = member(view, owner, name)
    elif symbol is None and name == "this":
        methods = (symbol for symbol in view.main.symbols if symbol.role is Role.METHOD)
        return next((method.owner for method in methods if method.extent[0] <= start <= method.extent[1]), "")
    elif symbol is None:
        symbol = view.lookup(name, start)
        if symbol is None and (entry := builtin(name)):
            return _type_named(view, entry.forms[0].label.partition(" ")[0], start, steps)
    return _type_named(view, symbol.type, start, steps) if symbol else ""


def _initialized_type(view: View, accessor: int, steps: int) -> str:
    """For a designator: `Pair p = {.first`, `(Pair){.first`, or one of those nested."""
    code, opening = view.code, view.code.opening(accessor)
    if opening is None or code.masked[opening] != "{" or steps > _MAX_STEPS:
        return ""
    end = code.before(opening)
    if code.masked.endswith("=", 0, end):
        return _expression_type(view, code.before(end - 1), steps + 1)
    if code.masked.endswith(")", 0, end):
        cast = code.opening(end - 1)
        return "" if cast is None else _cast_type(view, cast, steps)
    return _initialized_type(view, opening, steps + 1)  # an element of an array
