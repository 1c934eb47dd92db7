"""From a journal to a record: finding the project's files in each source, and making paths relative."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from cl_lsp.base.sources import read_text
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, suffix
from cl_lsp.project.record import FOLDER, SCHEMA, Piece, Record, RecordedProgram
from cl_lsp.recording.journal import Build, Journal

_SHORTEST_FILE = 16  # a shorter one could stand in a source by chance
_INCLUDE_FOLDER = re.compile(r'(?<!\S)(-I\s*"?)((?<=")/[^"]*|/\S*)')
_DEFINED = re.compile(r"\bvoid\b[^;{}]{0,200}?\b(?!__attribute__)(\w+)\s*\(")
_MARKED = re.compile(r"kernel\s+void\s+(\w+)", re.IGNORECASE)  # also where a string is cut after the name
_INCLUDED = re.compile(r'#\s*include\s*["<]([^">\n]+)')


def as_record(journal: Journal, folder: str, paths: Iterable[str]) -> Record:
    """`paths` are the project's source files, and `folder` is where the record will lie."""
    files = _Files(folder, paths)
    return Record(SCHEMA, tuple(_program(build, files, folder) for build in journal.builds.values()))


def _program(build: Build, files: "_Files", folder: str) -> RecordedProgram:
    source = _with_plain_line_ends(build.source)
    pieces = files.pieces(source)
    whole = [piece.file for piece in pieces if piece.file]
    names = {launch.kernel for launch in build.launches}
    homes = [home for name in sorted(names) if (home := files.home(name, source, whole))]
    options = _INCLUDE_FOLDER.sub(lambda found: found[1] + os.path.relpath(found[2], folder), build.options)
    return RecordedProgram(
        tuple(Piece(text=_without(folder, piece.text)) if piece.text else piece for piece in pieces),
        _without(folder, options),
        tuple(dict.fromkeys([*whole, *files.included(source), *homes])),
        tuple(build.launches),
    )


class _Files:
    def __init__(self, folder: str, paths: Iterable[str]) -> None:
        self._texts = {os.path.relpath(path, folder): _with_plain_line_ends(read_text(path) or "") for path in paths}
        self._longest_first = sorted(self._texts, key=lambda file: -len(self._texts[file]))
        self._defining = defaultdict[str, list[str]](list)
        self._marking = defaultdict[str, list[str]](list)
        for file, text in self._texts.items():
            for name in set(_MARKED.findall(text)):
                self._marking[name].append(file)
            for name in set(_DEFINED.findall(text)) if "kernel" in text.lower() else ():
                self._defining[name].append(file)

    def pieces(self, source: str) -> list[Piece]:
        """Splits a source into whole files and the text between them."""
        for file in self._longest_first:
            text = self._texts[file].strip()
            if len(text) >= _SHORTEST_FILE and text in source:
                before, _, after = source.partition(text)
                return [*self.pieces(before), Piece(file=file), *self.pieces(after)]
        return [Piece(text=source)] if source.strip() else []

    def included(self, source: str) -> list[str]:
        """Returns the files that a source includes, where only one has the name."""
        found = []
        for name in _INCLUDED.findall(source):
            ending = os.sep + os.path.normpath(name).lstrip("./")
            matches = [file for file in self._texts if (os.sep + file).endswith(ending)]
            if len(matches) == 1:
                found += matches
        return found

    def home(self, kernel: str, source: str, whole: list[str]) -> str | None:
        """Returns the file that defines a kernel: of several, the one that has most lines in common with the source."""
        if any(file in whole for file in self._defining[kernel]):
            return None
        # A host's function may have its kernel's name.
        plain = [file for file in self._defining[kernel] if suffix(file) in OPENCL_SUFFIXES]
        candidates = list(dict.fromkeys([*self._marking[kernel], *plain])) or self._defining[kernel]
        lines = {line.strip() for line in source.split("\n")}
        shared = {file: len(lines.intersection(map(str.strip, self._texts[file].split("\n")))) for file in candidates}
        best = [file for file in candidates if shared[file] == max(shared.values())]
        return best[0] if len(best) == 1 else None


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\ufeff", "")


def _without(folder: str, text: str) -> str:
    return re.sub(rf"{re.escape(folder)}(?![\w.-])", FOLDER, text) if folder != os.sep else text
