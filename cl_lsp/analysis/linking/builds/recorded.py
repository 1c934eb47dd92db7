"""What a recorded run did with one file's kernels, as a usage like a host's."""

import os
import re
from collections.abc import Iterator

from cl_lsp.analysis.linking.builds.front import in_front, text_options
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.model import Launch, Span
from cl_lsp.analysis.model.host import FILE, HOLE, Passed, Text
from cl_lsp.analysis.model.kernel import BufferAccess, BufferArgument
from cl_lsp.analysis.model.usage import Options, Usage, Use
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import macro_name
from cl_lsp.base.sources import Sources
from cl_lsp.project.record import FOLDER, DamagedRecord, Record, RecordedLaunch, RecordedProgram, parse_record

_ACCESS = {"read_only": BufferAccess.READ_ONLY, "write_only": BufferAccess.WRITE_ONLY}
_SPELT_OUT = re.compile(r"""#[ \t]*define[ \t]+(\w+)\b(?![ \t]+\(*["'{%$])""")  # no value is joined or filled in


def recorded_usage(path: str, record_path: str, root: str, sources: Sources, *, is_kernel_file: bool) -> Usage:
    """A host's strings are read with one set of options, so they get only the definitions on which all builds agree."""
    record = _record(record_path, sources)
    if isinstance(record, str):
        return Usage(record_path, damage=record)
    folder, text = os.path.dirname(record_path), sources.text(record_path) or ""
    option_places, launch_places = (_places(key, record_path, text) for key in ("options", "kernel"))
    option_sets: list[Options] = []
    uses: dict[str, tuple[Use, ...]] = {}
    for program in record.programs:
        place = next(option_places)
        launches = [(launch, next(launch_places)) for launch in program.launches]
        if path in (_absolute(file, folder) for file in program.files):
            options = _options(program, path, place, root, sources)
            option_sets.append(options if is_kernel_file else options + _added_macros(program, path, place, sources))
            for launch, span in launches:
                uses[launch.kernel] = (
                    *uses.get(launch.kernel, ()),
                    _use(launch, span, options if is_kernel_file else None),
                )
    names = frozenset(launch.kernel for program in record.programs for launch in program.launches)
    if is_kernel_file:
        return Usage(record_path, tuple(dict.fromkeys(option_sets)), uses, recorded=names)
    return Usage(record_path, uses=uses, guessed=_agreed(option_sets), recorded=names)


@per_file(weight=8)
def _record(_path: str, text: str) -> Record | str:
    try:
        return parse_record(text)
    except DamagedRecord as error:
        return str(error)


def _places(key: str, path: str, text: str) -> Iterator[Span]:
    """Yields where a key stands, in order; then the file's start."""
    yield from (Span(path, *found.span()) for found in re.finditer(rf'(?<!\\)"{key}"(?=\s*:)', text))
    while True:
        yield Span(path, 0, 0)


def _options(program: RecordedProgram, path: str, place: Span, root: str, sources: Sources) -> Options:
    folder = os.path.dirname(place.path)
    files = tuple(piece.file for piece in program.sources if piece.file)
    value = "".join(FILE if piece.file else (piece.text or "").replace(FILE, "") for piece in program.sources)

    def locate(name: str) -> str | None:
        named = (file for file in program.files if f"/{file}".endswith("/" + name.lstrip("./")))
        found = name if name in files else next(named, None)
        return _absolute(found, folder) if found else None

    # A binary was compiled earlier, with options that the run did not show.
    options = Text(program.options.replace(FOLDER, ".") + ("" if program.sources else f" {HOLE}"), (place,))
    source = Text(value.replace(FOLDER, folder), (place,), files)
    return certain_options(options, place.path, root, sources) + in_front(source, path, locate, place.path, sources)


def _added_macros(program: RecordedProgram, path: str, place: Span, sources: Sources) -> Options:
    """Returns the macros that the run joined to a host's strings. Those that the strings spell out may be edited."""
    spelt_out = set(_SPELT_OUT.findall(sources.text(path) or ""))
    options = text_options("\n".join(piece.text for piece in program.sources if piece.text))
    defines = (option for option in options if option.startswith("-D"))
    return tuple((option, place) for option in defines if macro_name(option[2:]) not in spelt_out)


def _agreed(option_sets: list[Options]) -> Options:
    values: dict[str, dict[str, Span]] = {}
    for option, span in (option for options in option_sets for option in options if option[0].startswith("-D")):
        values.setdefault(option.partition("=")[0], {}).setdefault(option, span)
    return tuple(option for given in values.values() if len(given) == 1 for option in given.items())


def _use(launch: RecordedLaunch, span: Span, build: Options | None) -> Use:
    arguments = list(enumerate(launch.arguments))
    sizes = [(index, Passed.LOCAL, given.size) for index, given in arguments if given.kind == "null"]
    sizes += [
        (index, Passed.BUFFER, given.bytes) for index, given in arguments if given.kind == "buffer" and given.bytes
    ]
    buffers = tuple(
        (index, BufferArgument("", given.bytes, _ACCESS.get(given.access or "", BufferAccess.READ_WRITE), span=span))
        for index, given in arguments
        if given.kind == "buffer"
    )
    return Use(
        Launch(
            span,
            global_size=launch.global_size,
            local_size=launch.local_size,
            global_offset=launch.offset or (),
            recorded=launch.arguments,
        ),
        tuple(sizes),
        scalars=tuple((index, given.value) for index, given in arguments if given.value is not None),
        buffers=buffers,
        build=build,
    )


def _absolute(file: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, file))
