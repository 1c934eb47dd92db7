"""Running a compiler, and laying out an OpenCL program for it."""

import os
import re
import subprocess
from pathlib import Path

from cl_lsp.analysis.model.compiled import Bundle
from cl_lsp.backends.process import CompilerFailure
from cl_lsp.base.encoding import encode

MAIN = "program.cl"
_COPIES = "copies"
_MOST_CHARACTERS = 300


def run(program: str, *arguments: str) -> str:
    """Returns what the program printed."""
    name = os.path.basename(program)
    try:
        finished = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise CompilerFailure(f"{name} could not be run: {error.strerror}") from None
    if finished.returncode:
        raise CompilerFailure(f"{name} failed: {complaint(finished.stdout) or f'exit status {finished.returncode}'}")
    return finished.stdout


def complaint(log: str) -> str:
    """Returns the first error of a compiler's log."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    first = next((line for line in (*filter(re.compile("error|fatal", re.I).search, lines), *lines)), "")
    return re.sub(rf"\S*{_COPIES}\S*[/\\]", "", first)[:_MOST_CHARACTERS].rstrip(".")


def version(program: str) -> str:
    found = re.search(r"\b(?:version |V|Compiler )(\d+(?:\.\d+)+)", run(program, "--version"))
    return found[1] if found else ""


def lay_out(bundle: Bundle) -> list[str]:
    """Writes the program as MAIN, and returns its options.

    The definitions go into the text, so nothing of a project's reaches a command line but the names of its folders.
    """
    for path, text in bundle.files:
        _copy_of(path).parent.mkdir(parents=True, exist_ok=True)
        _copy_of(path).write_bytes(encode(text))
    definitions = (define.replace("\n", " ").partition("=") for define in bundle.defines)
    lines = [
        f"#undef {name.partition('(')[0]}\n#define {name} {value if sign else 1}" for name, sign, value in definitions
    ]
    lines += [f'#include "{_copy_of(path).absolute().as_posix()}"' for path in bundle.parts]
    Path(MAIN).write_bytes(encode("\n".join(lines) + "\n"))
    folders = [_copy_of(folder) for folder in bundle.folders if '"' not in folder]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return [*bundle.flags, *(f"-I{folder.absolute().as_posix()}" for folder in folders)]


def as_one_string(options: list[str]) -> str:
    """Returns the options as a driver takes them."""
    return " ".join(f'-I "{option[2:]}"' if " " in option else option for option in options)


def _copy_of(path: str) -> Path:
    return Path(_COPIES, *(part.strip(":/\\") for part in Path(os.path.abspath(path)).parts))
