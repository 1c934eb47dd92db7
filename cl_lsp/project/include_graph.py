"""Who includes whom in a workspace, in both directions.

It goes by the includes' text, and evaluates no condition. A name that is not found beside its includer leads to every
listed file that it could mean. So the graph may hold more than a compiler reads, and the compiler has the last word.
For the headers that one file's compiler finds, see `include_tree`.
"""

import os
import re
from collections.abc import Iterator
from itertools import count

from cl_lsp.base.cache import Cache, per_file
from cl_lsp.base.lexer import up_to_last_include, without_comments
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import suffix
from cl_lsp.project.listing import Listing, closest_first

# Also inside strings, which a host builds as source; and in a macro's argument, as in `#include M2S(PATH/types.h)`.
_INCLUDE = re.compile(r'#[ \t]*include\b[ \t]*(?:"(?P<quoted>[^"\r\n]+)"|(?P<other>[^\r\n]*))')
_FILE_NAME = re.compile(r"[^\s\"<>()/\\,]+\.\w+")


class IncludeGraph:
    """Holds for one listing of the saved files. Each part is built when it is first asked for."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._listed = frozenset(listing.files)
        self._targets: dict[str, tuple[str, ...]] = {}
        self._reverse: dict[frozenset[str], dict[str, list[str]]] = {}
        self._reached: dict[frozenset[str], list[str]] = {}
        self._levels = Cache[tuple[str, frozenset[str]], list[list[str]]]()

    def included(self, path: str) -> list[str]:
        """Returns the listed files that a file's own includes may name."""
        found = ([target] if os.path.isabs(target) else self._listing.named(target) for target in self._of(path))
        return [header for headers in found for header in headers]

    def reached_from(self, suffixes: frozenset[str]) -> list[str]:
        """Returns the files with one of `suffixes`, then all that those include at any depth."""
        if suffixes not in self._reached:
            found = [path for path in self._listing.files if suffix(path) in suffixes]
            seen = set(found)
            for path in found:  # it grows
                new = dict.fromkeys(header for header in self.included(path) if header not in seen)
                seen.update(new)
                found += new
            self._reached[suffixes] = found
        return self._reached[suffixes]

    def includers(self, header: str, suffixes: frozenset[str]) -> Iterator[str]:
        """Yields the files that include `header` at any depth, direct and close ones first.

        Only the files in `reached_from(suffixes)` are read and yielded.
        """
        # A header that is being edited is asked about at each keystroke, so the levels found so far are kept.
        levels = self._levels.get((header, suffixes)) or [[header]]
        seen = {header}
        for depth in count(1):
            if depth == len(levels):
                levels.append(closest_first(list(self._direct_includers(levels[-1], suffixes) - seen), header))
                self._levels.put((header, suffixes), levels, size=8 * (len(seen) + len(levels[-1])))
            if not levels[depth]:
                return
            yield from levels[depth]
            seen.update(levels[depth])

    def _direct_includers(self, headers: list[str], suffixes: frozenset[str]) -> set[str]:
        reverse = self._reverse_index(suffixes)
        targets = {target for header in headers for target in (header, os.path.basename(header))}
        return {path for target in targets for path in reverse.get(target, ())}

    def _reverse_index(self, suffixes: frozenset[str]) -> dict[str, list[str]]:
        if suffixes not in self._reverse:
            reverse: dict[str, list[str]] = {}
            for path in self.reached_from(suffixes):
                for target in self._of(path):
                    reverse.setdefault(target, []).append(path)
            self._reverse[suffixes] = reverse
        return self._reverse[suffixes]

    def _of(self, path: str) -> tuple[str, ...]:
        """Returns what each include names: the path of the file beside the includer, or else a bare file name."""
        if path not in self._targets:
            targets = []
            for name, is_quoted in _written_names(path, Sources()):
                beside = os.path.normpath(os.path.join(os.path.dirname(path), name))
                targets.append(beside if is_quoted and beside in self._listed else os.path.basename(name))
            self._targets[path] = tuple(targets)
        return self._targets[path]


@per_file(weight=0.01)
def _written_names(_path: str, text: str) -> tuple[tuple[str, bool], ...]:
    """Returns each included name, and whether it stands in quotes."""
    found: list[tuple[str, bool]] = []
    for include in _INCLUDE.finditer(without_comments(up_to_last_include(text))):
        if include["quoted"]:
            found.append((include["quoted"].replace("\\", "/"), True))
        else:
            found += [(name, False) for name in _FILE_NAME.findall(include["other"])]
    return tuple(dict.fromkeys(found))
