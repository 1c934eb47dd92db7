"""Following a symbol through the workspace, one program to a query, so that it can be watched and cancelled."""

from cl_lsp.analysis.editing.mentions import Mentions, Obstacle, Search
from cl_lsp.analysis.editing.occurrences import SoughtSymbol
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.editing import FindMentions, FindSuspects
from cl_lsp.server.features.editing.subjects import request_for
from cl_lsp.server.features.progress import Progress
from cl_lsp.server.language_server import Server

_FILES_WORTH_PROGRESS = 5


class MentionSearch:
    def __init__(
        self, server: Server, origin: Request, view: View, target: SoughtSymbol, new_name: str | None = None
    ) -> None:
        self.mentions = Mentions()
        self.hosts: list[str] = []  # C and C++ files that may use the symbol too
        self.programs: set[str] = set()  # the OpenCL files that include one in which it stands
        self._server, self._origin, self._view = server, origin, view
        self._target, self._new_name = target, new_name
        self._read = {origin.path}

    async def run(self, start: Span) -> None:
        """A file that gains a mention brings in the programs that share it. A rename stops at its first obstacle."""
        first = FindMentions(self._origin, Search(self._target, frozenset({start}), self._new_name))
        self._take(await self._server.answers.run(first), start.path)
        followed: set[str] = set()
        while self._is_shared() and not self._is_blocked():
            files = {span.path for span in self.mentions.found} - followed
            if not files:
                break
            followed |= files
            await self._follow(files)

    async def _follow(self, files: set[str]) -> None:
        names = (self._target.name, *filter(None, [self._new_name]))
        suspects = await self._server.answers.run(FindSuspects(self._origin, tuple(sorted(files)), names))
        if suspects is None:
            self.mentions.obstacles.append(Obstacle("the workspace could not be searched"))
            return
        self.hosts += suspects.hosts
        self.programs |= suspects.including
        resolve = self._server.configuration.resolver.resolve
        joined = {path: path for path in suspects.apart if files.intersection(resolve(path).settings.prelude)}
        sharing = suspects.sharing | joined
        apart = {} if self._target.is_member or self._target.symbol.scope else {path: path for path in suspects.apart}
        pending = {path: by for path, by in (sharing | apart).items() if path not in self.mentions.covered}
        title = f"Looking for '{self._target.name}'"
        async with Progress(self._server, title, is_wanted=len(pending) >= _FILES_WORTH_PROGRESS) as progress:
            for done, (path, reader) in enumerate(pending.items()):
                progress.report(done, len(pending))
                for attempt in (reader, path):  # the include may stand in an inactive branch
                    if not (path in self.mentions.covered or attempt in self._read or self._is_blocked()):
                        await self._search(attempt)
        # These name the header in a branch that is not compiled.
        self.mentions.add(Mentions(found={span for span in self.mentions.unresolved if span.path in sharing}))

    async def _search(self, path: str) -> None:
        self._read.add(path)
        known, covered = frozenset(self.mentions.found), frozenset({*self.mentions.covered, self._origin.path})
        query = FindMentions(
            request_for(self._server, path, self._origin), Search(self._target, known, self._new_name, covered)
        )
        self._take(await self._server.answers.run(query), path)

    def _take(self, mentions: Mentions | None, path: str) -> None:
        failure = Obstacle("a file that has the name could not be analysed", Span(path, 0, 0))
        self.mentions.add(Mentions(obstacles=[failure]) if mentions is None else mentions)

    def _is_shared(self) -> bool:
        """A local name is other programs' concern only if a macro writes it."""
        view = self._view
        return self._target.symbol.scope is None or any(
            span.path != view.path or view.code.directive_at(span.start) for span in self.mentions.found
        )

    def _is_blocked(self) -> bool:
        return bool(self._new_name and self.mentions.obstacles)
