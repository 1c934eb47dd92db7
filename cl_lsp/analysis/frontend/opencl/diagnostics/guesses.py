"""Clang's guesses at misspelt names. They take a parse of their own, since a guess changes all that follows it."""

import re

from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, TranslationUnit
from cl_lsp.analysis.model import Span

_GUESS = re.compile(r"did you mean '(\w+)'\?")


def guessed_names(unit: TranslationUnit) -> dict[Span, str]:
    guessing = TranslationUnit(unit.path, (*unit.arguments, "-fspell-checking"), unit.files, KEEP_GOING)
    try:
        return {
            diagnostic.token: match[1]
            for diagnostic in diagnostics(guessing, ERROR)
            if (match := _GUESS.search(diagnostic.message))
        }
    finally:
        guessing.close()
