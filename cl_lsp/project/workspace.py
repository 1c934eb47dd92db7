"""One root's files, its include graph, and the guess at where a header is."""

import os
import time
from collections.abc import Callable

from cl_lsp.base.cache import per_file
from cl_lsp.base.sources import Sources, stamp
from cl_lsp.project.include_graph import IncludeGraph
from cl_lsp.project.listing import MAX_ENTRIES, Listing, closest_first, shared_depth

_FRESH_SECONDS = 5.0


class Workspace:
    """It is listed when that is first needed, and again once the listing is a few seconds old."""

    def __init__(self, root: str, *, is_project: bool = True) -> None:
        """A folder that is no project, such as a home folder, is listed without those below it."""
        self.root = root
        self._tracked = _Renewed(lambda: Listing(root, MAX_ENTRIES, deep=is_project))
        self._with_ignored = _Renewed(lambda: Listing(root, MAX_ENTRIES, deep=is_project, with_ignored=True))
        self._graph: tuple[Listing, IncludeGraph] | None = None

    @property
    def listing(self) -> Listing:
        return self._tracked.listing()

    @property
    def includes(self) -> IncludeGraph:
        listing = self.listing
        if self._graph is None or self._graph[0] is not listing:
            self._graph = listing, IncludeGraph(listing)
        return self._graph[1]

    def files(self) -> list[str]:
        return self.listing.files

    def unlisted_files(self) -> list[str]:
        """Returns the sources that `files` leaves out: those that git ignores, and those in other languages."""
        listed = set(self.files())
        return [path for path in self._with_ignored.listing().files if path not in listed]

    def refresh(self) -> None:
        """Has the next use list the files anew. Build folders can be large, so what git ignores only ages."""
        self._tracked.expire()

    def folders_holding(self, header: str, near: str) -> list[str]:
        """Returns the folders from which `#include "header"` would resolve, the closest to `near` first."""
        return closest_first(self.listing.folders_holding(header), near)

    def guess_folder(self, header: str, near: str) -> str | None:
        """Returns the closest folder that holds a header which the include folders lack.

        Where several are equally close and their headers differ, none is chosen: a wrong one gives wrong results.
        """
        folders = [folder for folder in self.folders_holding(header, near) if stamp(os.path.join(folder, header))]
        return folders[0] if folders and not _differing(header, near, folders[0], folders) else None

    def ignored_alternatives(self, header: str, near: str, chosen: str) -> list[str]:
        """Returns the headers that git ignores but the build may use: as close as the chosen one, and different."""
        return _differing(header, near, chosen, self._with_ignored.listing().folders_holding(header))


class _Renewed:
    def __init__(self, take: Callable[[], Listing]) -> None:
        self._take = take
        self._kept: Listing | None = None
        self._stale_at = 0.0

    def listing(self) -> Listing:
        started = time.monotonic()
        if self._kept is None or started > self._stale_at:
            self._kept = self._take()
            # A large tree is listed less often, so that listing never takes much of the time.
            self._stale_at = time.monotonic() + max(_FRESH_SECONDS, 100 * (time.monotonic() - started))
        return self._kept

    def expire(self) -> None:
        self._kept = None


def _differing(header: str, near: str, chosen: str, folders: list[str]) -> list[str]:
    """Returns the headers in `folders` that are at least as close as the one in `chosen`, and hold another text."""
    depth, sources = shared_depth(chosen, near), Sources()
    own = os.path.normpath(os.path.join(chosen, header))
    close = (folder for folder in folders if folder != chosen and shared_depth(folder, near) >= depth)
    paths = (os.path.normpath(os.path.join(folder, header)) for folder in close)
    return [path for path in paths if _fingerprint(path, sources) != _fingerprint(own, sources)]


@per_file(weight=0)
def _fingerprint(_path: str, text: str) -> int:
    return hash(text)
