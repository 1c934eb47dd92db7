"""Following a symbol through the workspace, one program to a query, so that it can be watched and cancelled."""

from dataclasses import replace
from functools import partial

from cl_lsp.analysis.editing.mentions import Mentions, Obstacle, Search
from cl_lsp.analysis.editing.occurrences import SoughtSymbol
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.editing import FindMentions, FindSuspects
from cl_lsp.server.features.editing.indexes import Reading
from cl_lsp.server.features.progress import Progress
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.documents import Document

_FILES_WORTH_PROGRESS = 5


class MentionSearch:
    def __init__(
        self, server: Server, document: Document, reading: Reading, target: SoughtSymbol, new_name: str | None = None
    ) -> None:
        self.mentions = Mentions()
        self.hosts: list[str] = []  # C and C++ files that may use the symbol too
        self._server, self._document, self._reading = server, document, reading
        self._target, self._new_name = target, new_name
        self._origin = server.prepare(document)[0]
        self._read = {document.path}

    async def run(self, start: Span) -> None:
        """A file that gains a mention brings in the programs that share it. A rename stops at its first obstacle."""
        first = partial(FindMentions, search=Search(self._target, frozenset({start}), self._new_name))
        origin = await self._server.answers.checked(self._document, first)
        self._take(origin.value if origin else None, start.path)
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
        known, covered = frozenset(self.mentions.found), frozenset({*self.mentions.covered, self._document.path})
        query = FindMentions(self._request(path), Search(self._target, known, self._new_name, covered))
        self._take(await self._server.answers.run(query), path)

    def _request(self, path: str) -> Request:
        origin, document = self._origin, self._server.documents.at(path)
        overlays = (*origin.overlays, (origin.path, origin.text))
        return replace(
            origin,
            path=path,
            text=self._reading.files.snapshot(path).text,
            settings=self._server.configuration.resolver.resolve(path).settings,
            overlays=tuple(overlay for overlay in overlays if overlay[0] != path),
            usages=(),
            language_id=document.language_id if document else "",
        )

    def _take(self, mentions: Mentions | None, path: str) -> None:
        failure = Obstacle("a file that has the name could not be analysed", Span(path, 0, 0))
        self.mentions.add(Mentions(obstacles=[failure]) if mentions is None else mentions)

    def _is_shared(self) -> bool:
        """A local name is other programs' concern only if a macro writes it."""
        view = self._reading.view
        return self._target.symbol.scope is None or any(
            span.path != view.path or view.code.directive_at(span.start) for span in self.mentions.found
        )

    def _is_blocked(self) -> bool:
        return bool(self._new_name and self.mentions.obstacles)
