"""A macro's expansion as text, which libclang does not give."""

import re
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from pcpp import Preprocessor

from cl_lsp.base.lexer import IDENTIFIER, without_comments

_MAX_TOKENS = 40_000  # handled in all, so that a macro which doubles at each level stops early
_MAX_CHARACTERS = 20_000  # of one token, which `##` and `#` can double too
_CONTINUATION = re.compile(r"\\[ \t]*(?:\r\n|\r|\n)")
_lock = threading.Lock()  # the lexer is shared, since it is slow to make


class TooLargeError(Exception):
    pass


def expand(text: str, definition_of: Callable[[str], str | None]) -> str | None:
    """None if the macros are malformed. `definition_of` gives a name's `#define` line."""
    with _lock:
        preprocessor = _Bounded(definition_of)
        try:
            tokens = preprocessor.expand_macros(preprocessor.tokenize(_flat(text)))
        except (RecursionError, MemoryError) as error:
            raise TooLargeError from error
        except (IndexError, AttributeError, TypeError, AssertionError, ValueError):  # pcpp trusts its input
            return None
    return None if preprocessor.return_code else "".join(token.value for token in tokens).strip()


class _Macros(dict[str, Any]):
    """Defines each macro when pcpp first asks for it: a program can have thousands, and `##` makes new names."""

    def __init__(self, load: Callable[[str], None]) -> None:
        super().__init__()
        self._load = load
        self._asked: set[str] = set()

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name not in self._asked and IDENTIFIER.fullmatch(name):
            self._asked.add(name)
            self._load(name)
        return super().__contains__(name)


class _Bounded(Preprocessor):  # type: ignore[misc]
    def __init__(self, definition_of: Callable[[str], str | None]) -> None:
        self._spent = 0
        self._definition_of = definition_of
        super().__init__(_lexer())
        self.macros = _Macros(self._load)
        self.expand_linemacro = self.expand_filemacro = self.expand_countermacro = False

    def expand_macros(self, tokens: list[Any], *arguments: Any, **options: Any) -> Any:
        self._spend(tokens)
        return self._spend(super().expand_macros(tokens, *arguments, **options))

    def macro_expand_args(self, macro: Any, args: list[list[Any]]) -> Any:
        if len(macro.patch) * max(map(len, args), default=0) > _MAX_TOKENS:
            raise TooLargeError
        return self._spend(super().macro_expand_args(macro, args))

    def on_error(self, file: str, line: int, msg: str) -> None:
        self.return_code += 1

    def _load(self, name: str) -> None:
        if definition := self._definition_of(name):
            self.define(self._spend(self.tokenize(_flat(definition).removeprefix("#define "))))

    def _spend(self, tokens: list[Any]) -> list[Any]:
        self._spent += len(tokens) + 1
        if self._spent > _MAX_TOKENS or any(len(token.value) > _MAX_CHARACTERS for token in tokens):
            raise TooLargeError
        return tokens


@cache
def _lexer() -> Any:
    return Preprocessor().lexer


def _flat(text: str) -> str:
    if len(text) > _MAX_TOKENS * 4:
        raise TooLargeError
    return " ".join(without_comments(_CONTINUATION.sub("", text)).splitlines())
