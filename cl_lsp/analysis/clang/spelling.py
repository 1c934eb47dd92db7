"""Clang's type names, rewritten the way people write them."""

import re

_VECTOR = re.compile(
    r"(unsigned )?(char|short|int|long|half|float|double)"
    r"((?: (?:const|volatile|__\w+))*) __attribute__\(\(ext_vector_type\((\d+)\)\)\)"
)
_PRIVATE = re.compile(r"\b__(?:private|generic)\b ?")
_SPACE_AFTER_CONST = re.compile(r"\b((?:const |volatile )+)(__global|__local|__constant) ")
_UNNAMED = re.compile(r"(?:\w+::)*\((unnamed|anonymous|lambda)(?: \w+)? at .*?:\d+:\d+\)")
_INLINE_NAMESPACE = re.compile(r"\b(?:_V1|__1|__cxx11)::")
_SAME_ALIAS = re.compile(r"'([^']+)' \((?:aka '\1'|vector of \d+ '[^']+' values)\)")


def readable(text: str, *, keep_private: bool = False) -> str:
    """Works on a type's spelling, a printed declaration or a whole diagnostic."""
    if "ext_vector_type" in text:
        text = _VECTOR.sub(lambda match: f"{'u' if match[1] else ''}{match[2]}{match[4]}{match[3]}", text)
    if "__" in text:
        text = _SPACE_AFTER_CONST.sub(r"\2 \1", text if keep_private else _PRIVATE.sub("", text))
    if "::" in text:
        text = _INLINE_NAMESPACE.sub("", text)
    if "(" in text:
        text = _SAME_ALIAS.sub(r"'\1'", _UNNAMED.sub(r"(\1)", text))
    return text.strip()
