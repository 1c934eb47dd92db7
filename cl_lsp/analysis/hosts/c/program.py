"""The files of one host's program. Another file is parsed when something that the host does turns out to need it."""

import time
from collections.abc import Callable, Iterable

from cl_lsp.analysis.hosts.c.code import Call, Callee, File, Function, Global
from cl_lsp.analysis.hosts.c.lowering.files import lowered
from cl_lsp.analysis.hosts.c.parsing.units import HostFile, parse
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.search.neighbours import Neighbours
from cl_lsp.analysis.hosts.search.outline import API_CALL
from cl_lsp.analysis.hosts.values import Lineage, Slot
from cl_lsp.analysis.model import Span
from cl_lsp.base.cache import Cache
from cl_lsp.base.sources import Sources

_BYTES_A_CALL = 2500

_files = Cache[str, tuple[File, list[object]]]()  # each with the revisions of its headers


def lowered_file(file: HostFile, sources: Sources, index: Index, *, is_edited: bool) -> File | None:
    """Returns a file's code, which is kept until the file or one of its headers changes. None if clang fails."""
    settings = file.settings
    revision = (
        sources.text(file.path),
        file.language,
        settings.flags,
        settings.host_flags,
        settings.include,
        settings.defines,
    )
    kept = _files.get(file.path, revision)
    if kept and kept[1] == [sources.revision(header) for header in kept[0].headers]:
        return kept[0]
    parsed = parse(file, sources, index, is_edited=is_edited)
    if parsed is None:
        return None
    code = lowered(parsed, index, sources)
    size = _BYTES_A_CALL * sum(len(function.calls) for function in code.functions)
    return _files.put(file.path, (code, [*map(sources.revision, code.headers)]), revision, size=size)[0]


class Program:
    def __init__(self, main: File, neighbours: Neighbours, load: Callable[[str], File | None], deadline: float) -> None:
        self.main, self.neighbours = main, neighbours
        self.files: dict[str, File | None] = {}
        self.entered: dict[str, None] = {}  # the files whose functions are all followed
        self.globals: dict[Slot, Global] = {}
        self.is_cut_short = False  # a file was left out for lack of time
        self._load, self._deadline = load, deadline
        self._by_name: dict[str, list[Function]] = {}
        self._matters: dict[Function, bool] = {}
        self._sought: set[object] = set()
        self._classes: dict[Span, Lineage | None] = {}
        self._add(main.path, main)

    @property
    def functions(self) -> list[Function]:
        return [function for file in self.files.values() if file for function in file.functions]

    def load(self, paths: Iterable[str]) -> None:
        """A header's functions come with the files that include it."""
        for path in paths:
            if path not in self.files and not any(file and path in file.headers for file in self.files.values()):
                if time.process_time() > self._deadline:
                    self.is_cut_short = True
                else:
                    self._add(path, self._load(path))

    def definition(self, callee: Callee) -> Function | None:
        """Returns the body of a function, if a file that has been read has it."""
        if callee.definition or callee.is_library:
            return callee.definition
        named = [each for each in self._by_name.get(callee.name, ()) if each.callee.header]
        same = {each.span: each for each in named if each.callee.key == callee.key}
        if not same:  # C gives it another key than C++, and so does a missing header
            alike = (each for each in named if each.callee.scope == callee.scope)
            same = {each.span: each for each in alike if len(each.parameters) == len(callee.parameters)}
        return next(iter(same.values())) if len(same) == 1 else None

    def seek(self, callee: Callee, is_wanted: Callable[[str], bool] = lambda _path: True) -> Function | None:
        """Reads the files that define a function, and returns its body."""
        wanted = list(filter(is_wanted, self.neighbours.definers(callee.name, callee.classes, callee.header)))
        self.load(wanted)
        return self.definition(callee) if wanted else None

    def uses_own_kernels(self, function: Function) -> bool:
        """Whether a function leads to the API from a file that names kernels, and that was read for something else."""
        path = function.span.path
        return path not in self.entered and self.matters(function) and self.neighbours.names_kernel(path)

    def overriders(self, callee: Callee, lineage: Lineage | None) -> list[Function]:
        """Returns what a virtual call may run: on an object of exactly this class, or on any."""
        if callee not in self._sought:
            self._sought.add(callee)
            found = self.neighbours.overriders(callee.name, callee.header)
            classes = {name.rpartition("::")[2] for name in lineage or ()}
            self.load(path for path in found if not classes or self.neighbours.has_method(path, callee.name, classes))
        named = (each for each in self._by_name.get(callee.name, ()) if each.callee.owner >= callee.owner)
        alike = {each.span: each for each in named if _shape(each.callee) == _shape(callee)}.values()
        if lineage is None:
            return list(alike)
        inherited = [each for each in alike if each.callee.owner <= lineage]
        return [max(inherited, key=lambda each: len(each.callee.owner))] if inherited else []

    def global_variable(self, slot: Slot) -> Global | None:
        """Returns a global's definition. A file is read for it only if that holds kernel source."""
        if slot not in self.globals and slot not in self._sought and slot.header:
            self._sought.add(slot)
            self.load(self.neighbours.holding_kernels(slot.name, slot.header))
        return self.globals.get(slot)

    def matters(self, function: Function) -> bool:
        """Whether a function may lead to the API."""
        if function not in self._matters:
            self._matters[function] = False
            self._matters[function] = any(map(self._leads_to_api, function.calls))
        return self._matters[function]

    def _leads_to_api(self, call: Call) -> bool:
        callee = call.callee
        if API_CALL.fullmatch(call.name) or call.name in ("Kernel", "Buffer", "clCreateBuffer", "clEnqueueWriteBuffer"):
            return True
        if callee is None or call.is_virtual:
            return call.name == "operator()" or self.neighbours.leads_to_api(call.name)
        if callee.is_library:
            return callee.scope.startswith(("cl::", "boost::compute", "cv::ocl", "std::function"))
        body = self.definition(callee)
        return self.matters(body) if body else self.neighbours.leads_to_api(call.name)

    def class_at(self, span: Span) -> Lineage | None:
        """Returns the class of the function in which something is written."""
        if span not in self._classes:
            holder = next((function for function in self.functions if function.span.contains(span)), None)
            self._classes[span] = holder.callee.owner if holder else None
        return self._classes[span]

    def _add(self, path: str, file: File | None) -> None:
        self.files[path] = file
        for function in file.functions if file else ():
            self._by_name.setdefault(function.callee.name, []).append(function)
        self.globals = {**(file.globals if file else {}), **self.globals}


def _shape(callee: Callee) -> list[tuple[object, str]]:
    return [(parameter.form, parameter.name) for parameter in callee.parameters]
