"""Reading the lines that `spy/journal.c` writes."""

from dataclasses import dataclass, field
from typing import get_args

from cl_lsp.project.record import Access, ArgumentKind, RecordedArgument, RecordedLaunch

_KINDS: tuple[ArgumentKind, ...] = get_args(ArgumentKind)  # in the order of the spy's `enum Kind`
_ACCESS: dict[int, Access] = {2: "write_only", 4: "read_only"}
_ACCESS_BITS = 7


@dataclass
class Build:
    source: str = ""
    options: str = ""
    launches: dict[RecordedLaunch, None] = field(default_factory=dict)  # an ordered set: processes repeat one another


@dataclass
class Journal:
    attached: bool = False
    overflowed: bool = False
    builds: dict[str, Build] = field(default_factory=dict)


def read_journal(data: bytes) -> Journal:
    journal, sources = Journal(), dict[str, str]()
    for line in data.decode(errors="replace").split("\n")[:-1]:  # a kill can cut the last line short
        match line.split(" "):
            case ["attached"]:
                journal.attached = True
            case ["full"]:
                journal.overflowed = True
            case ["source", source, text]:
                sources[source] = _text(text)
            case ["build", build, source, options]:
                journal.builds.setdefault(build, Build(sources.get(source, ""), _text(options)))
            case ["launch", build, kernel, offset, global_size, local_size, *arguments]:
                sizes = map(_sizes, (global_size, local_size, offset))
                launch = RecordedLaunch(kernel, tuple(map(_argument, arguments)), *sizes)
                journal.builds.setdefault(build, Build()).launches[launch] = None
    return journal


def _text(hexadecimal: str) -> str:
    return bytes.fromhex(hexadecimal).decode(errors="surrogateescape").replace("\0", "")


def _sizes(word: str) -> tuple[int, ...] | None:
    return None if word == "-" else tuple(map(int, word.split(",")))


def _argument(word: str) -> RecordedArgument:
    number, size, capacity, flags, value = map(int, word.split(","))
    kind = _KINDS[number]
    if kind in ("buffer", "image"):
        access = _ACCESS.get(flags & _ACCESS_BITS, "read_write")
        return RecordedArgument(kind, size, bytes=capacity or None, access=access, flags=flags)
    return RecordedArgument(kind, size, value if flags else None)  # for a value, the flag says that it was read
