"""Reading a host of any language, and keeping the result while its files stay as they are."""

from typing import TYPE_CHECKING, NamedTuple

from cl_lsp.analysis.model.host import Holder, Host, HostLanguage
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.host.c.parsing import HostParser

_KEPT_HOSTS = 128
_KEPT_PARSERS = 2


class HostFile(NamedTuple):
    path: str
    language: HostLanguage
    settings: Settings
    holders: tuple[Holder, ...] = ()

    @property
    def flags(self) -> tuple[str, ...]:
        """Configured defines are left out: they are meant for kernels, and may be the names of a host's variables."""
        return (*self.settings.flags, *(f"-I{folder}" for folder in self.settings.include))


class _Kept(NamedTuple):
    host: Host
    flags: tuple[str, ...]
    holders: tuple[Holder, ...]
    text: str | None
    revisions: tuple[object, ...]  # of its headers


_hosts: dict[str, _Kept] = {}
_parsers: dict[str, "HostParser"] = {}


def read_host(file: HostFile, sources: Sources, workspace: Workspace) -> Host:
    if host := kept_host(file, sources):
        return host
    if file.language is HostLanguage.PYTHON:
        from cl_lsp.analysis.frontend.host.python.statements import read_python_host

        return keep_host(file, sources, read_python_host(file.path, sources.text(file.path) or ""))
    return keep_host(file, sources, _read_with_clang(file, sources, workspace))


def kept_host(file: HostFile, sources: Sources) -> Host | None:
    kept = _hosts.get(file.path)
    return kept.host if kept and kept == _state(file, sources, kept.host) else None


def keep_host(file: HostFile, sources: Sources, host: Host) -> Host:
    _hosts.pop(file.path, None)
    _hosts[file.path] = _state(file, sources, host)
    if len(_hosts) > _KEPT_HOSTS:
        del _hosts[next(iter(_hosts))]
    return host


def _state(file: HostFile, sources: Sources, host: Host) -> _Kept:
    return _Kept(host, file.flags, file.holders, sources.text(file.path), tuple(map(sources.revision, host.headers)))


def _read_with_clang(file: HostFile, sources: Sources, workspace: Workspace) -> Host:
    from cl_lsp.analysis.frontend.clang.translation_unit import ParseError
    from cl_lsp.analysis.frontend.host.c.parsing import HostParser
    from cl_lsp.analysis.frontend.host.c.statements import read_c_host

    parser = _parsers[file.path] = _parsers.pop(file.path) if file.path in _parsers else HostParser(file.path)
    if len(_parsers) > _KEPT_PARSERS:
        _parsers.pop(next(iter(_parsers))).close()
    last = _hosts.get(file.path)
    if last and last.revisions != _state(file, sources, last.host).revisions:
        parser.close()  # clang misses a header that is saved twice within a second
    try:
        unit = parser.parse(file.language, file.flags, sources, workspace)
    except ParseError:
        return Host(file.path, file.language)
    return read_c_host(unit, file.language, file.holders, flags_known=bool(file.settings.flags))
