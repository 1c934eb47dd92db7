"""The certain parts of a host's build options."""

import os
import re
import shlex

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import HOLE, Text
from cl_lsp.analysis.model.usage import AT_RUN_TIME, CODE_OPTIONS, IN_PART, NO_STD, Options
from cl_lsp.base.sources import Sources
from cl_lsp.devices.language import STANDARDS

_DEFINITION = re.compile(r"[A-Za-z_]\w*(?:\([\w, ]*\))?(?:=.*)?")


def certain_options(text: Text, host: str, root: str, sources: Sources) -> Options:
    """`-D`, `-I`, `-cl-std` and the `CODE_OPTIONS`, as far as they are known. No other flag reaches a compiler."""
    options, words = list[tuple[str, str]](), iter(_words(text.value) if not text.files and not text.rewritten else ())
    for word in words:
        flag = word[:2]
        value = (word[2:] or next(words, HOLE)) if flag in ("-D", "-I") else word
        name = value.partition("=")[0]
        if HOLE in value and word.startswith("-cl-std="):
            options.append((f"-cl-std={AT_RUN_TIME}", "-cl-std"))
            continue
        if HOLE in value:
            options += [(f"-D{name}={AT_RUN_TIME}", name)] if flag == "-D" and name.isidentifier() else []
            continue
        if flag == "-D" and _DEFINITION.fullmatch(value):
            options.append((flag + value, name))
        elif flag == "-I" and (folder := _folder(value, host, root)):
            options.append((flag + folder, value))
        elif word in CODE_OPTIONS:
            options.append((word, word))
        elif word.startswith("-cl-std=") and (std := _standard(word.partition("=")[2])):
            options.append((f"-cl-std={std}", "-cl-std"))
    # A host that names a version anywhere may do so in a branch that was not read.
    if text.is_plain and "-cl-std" not in text.value and "-cl-std" not in (sources.text(host) or ""):
        options.append((NO_STD, ""))
    if not text.is_plain:
        options.append((IN_PART, ""))
    return tuple((option, origin(written, text, host, sources)) for option, written in options)


def _words(options: str) -> list[str]:
    lexer = shlex.shlex(options, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape, lexer.quotes = True, "", "", '"'
    try:
        return list(lexer)
    except ValueError:  # a quote that is closed at run time
        return options.partition('"')[0].split()[:-1]


def _standard(written: str) -> str | None:
    name = written.upper()
    return "CLC++1.0" if name == "CLC++" else name if name in STANDARDS else None


def _folder(written: str, host: str, root: str) -> str | None:
    """It is relative to wherever the host is run: most likely its own folder, or the project's."""
    folders = (os.path.normpath(os.path.join(base, written)) for base in (os.path.dirname(host), root))
    return next(filter(os.path.isdir, folders), None)


def origin(written: str, text: Text, host: str, sources: Sources) -> Span:
    """Returns the string literal that holds a word of the text."""
    holders = [span for span in text.literals if written in sources.slice(span)]
    return next(iter(holders or text.literals), Span(host, 0, 0))
