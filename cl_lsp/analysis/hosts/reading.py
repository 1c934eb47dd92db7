"""Reading a host of any language, and keeping the result while its files stay as they are."""

from typing import NamedTuple

from cl_lsp.analysis.model.host import Companion, Holder, Host, HostLanguage
from cl_lsp.base.cache import Cache
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace


class HostFile(NamedTuple):
    path: str
    language: HostLanguage
    settings: Settings
    holders: tuple[Holder, ...] = ()
    companions: tuple[Companion, ...] = ()

    @property
    def flags(self) -> tuple[str, ...]:
        """Configured defines are left out: they are meant for kernels, and may be the names of a host's variables."""
        return (*self.settings.flags, *(f"-I{folder}" for folder in self.settings.include))


class _Kept(NamedTuple):
    host: Host
    flags: tuple[str, ...]
    holders: tuple[Holder, ...]
    companions: tuple[Companion, ...]
    text: str | None
    revisions: tuple[object, ...]  # of its headers and companions


_hosts = Cache[str, _Kept]()


def read_host(file: HostFile, sources: Sources, workspace: Workspace) -> Host:
    if host := _kept_host(file, sources):
        return host
    if file.language is HostLanguage.PYTHON:
        from cl_lsp.analysis.hosts.python.entries import read_python_host

        return _keep_host(file, sources, read_python_host(file.path, workspace.root, sources))
    return _keep_host(file, sources, _read_with_clang(file, sources, workspace))


def _kept_host(file: HostFile, sources: Sources) -> Host | None:
    kept = _hosts.get(file.path)
    return kept.host if kept and kept == _state(file, sources, kept.host) else None


def _keep_host(file: HostFile, sources: Sources, host: Host) -> Host:
    _hosts.put(file.path, _state(file, sources, host), size=4 * len(sources.text(file.path) or ""))
    return host


def _state(file: HostFile, sources: Sources, host: Host) -> _Kept:
    revisions = tuple(map(sources.revision, host.other_files))
    return _Kept(host, file.flags, file.holders, file.companions, sources.text(file.path), revisions)


def _read_with_clang(file: HostFile, sources: Sources, workspace: Workspace) -> Host:
    from cl_lsp.analysis.hosts.c.entries import read_c_host
    from cl_lsp.analysis.hosts.c.parsing import host_unit
    from cl_lsp.analysis.hosts.c.units import Units

    unit = host_unit(file.path, file.language, file.flags, sources, workspace, is_edited=True)
    if unit is None:
        return Host(file.path, file.language, gap="libclang could not parse it. Check its compiler flags")
    units = Units(
        unit,
        file.companions,
        lambda other: host_unit(other.path, other.language, file.flags, sources, workspace, is_edited=False),
        flags_known=bool(file.settings.flags),
    )
    return read_c_host(units, file.language, file.holders)
