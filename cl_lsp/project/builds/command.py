"""One compiler command line, split into words as the system that wrote it would."""

import os
import re
import shlex
from typing import NamedTuple

_LAUNCHERS = {"ccache", "sccache", "distcc", "icecc", "buildcache", "env"}
_WINDOWS_START = re.compile(r'\s*"?(?:[A-Za-z]:\\|[^\s"]*\.exe\b)', re.IGNORECASE)
_WINDOWS_WORD = re.compile(r'(?:\\"|"(?:\\"|[^"])*"|[^\s"])+')


class Command(NamedTuple):
    origin: str
    directory: str
    words: tuple[str, ...]  # without the compiler
    compiler: str = ""

    @property
    def program(self) -> str:
        return program_name(self.compiler)


def command_of(origin: str, directory: str, words: list[str]) -> Command:
    start = next((index for index, word in enumerate(words) if not _precedes_compiler(word)), len(words))
    return Command(origin, directory, tuple(words[start + 1 :]), "".join(words[start : start + 1]))


def split_words(line: str) -> list[str]:
    if os.name == "nt" or _WINDOWS_START.match(line):
        return [re.sub(r'\\(")|"', r"\1", word) for word in _WINDOWS_WORD.findall(line)]
    try:
        return shlex.split(line)
    except ValueError:  # a quote is not closed
        return line.split()


def program_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].lower().removesuffix(".exe")


def _precedes_compiler(word: str) -> bool:
    return program_name(word) in _LAUNCHERS or bool(re.match(r"\w+=", word))
