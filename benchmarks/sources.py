"""The files that the speed benchmark edits, and the places where it types."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import code_only

_CACHE = Path(__file__).parent.parent / ".cache" / "darktable"
_DEFINITION = re.compile(r"^(?:[\w*]+\s+)+?(?P<name>\w+)\s*\([^;{}#]*\)\s*\{", re.MULTILINE)

SYCL_PROGRAM = Path(__file__).with_name("stencil.cpp")


class Spot(NamedTuple):
    """A line before which a probe is typed, and the word by which a server shows that it has read the probe."""

    line: int
    probe: str
    signs: tuple[str, ...]


class Function(NamedTuple):
    name: str
    start: int
    brace: int
    end: int


def darktable_kernels() -> Path:
    """Downloads Debian's package, once."""
    kernels = _CACHE / "usr" / "share" / "darktable" / "kernels"
    if not kernels.is_dir():
        if not shutil.which("apt-get"):
            raise SystemExit("there is no apt-get here: name darktable's folder of kernels with --darktable")
        _CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "darktable"], cwd=_CACHE, check=True)
        subprocess.run(["dpkg", "-x", next(_CACHE.glob("darktable_*.deb")), _CACHE], check=True)
    return kernels


def nearest_in_length(folder: Path, lines: int) -> Path:
    return min(sorted(folder.glob("*.cl")), key=lambda path: abs(read(path).count("\n") - lines))


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def lengthened(text: str, times: int) -> str:
    """The text, then further copies of all its functions under new names."""
    text = re.sub(r"(?m)^#undef.*", "", text)  # the copies need those macros too
    last_of_each_name = {one.name: one for one in functions(text)}  # earlier ones stand in `#if 0`
    found = sorted(last_of_each_name.values(), key=lambda one: one.start)
    names = re.compile(r"\b(" + "|".join(function.name for function in found) + r")(?=\s*\()")
    definitions = "\n\n".join(text[function.start : function.end] for function in found)
    return text + "".join("\n\n" + names.sub(rf"\1_{copy}", definitions) for copy in range(1, times)) + "\n"


def functions(text: str) -> list[Function]:
    code, found = code_only(text), [Function("", 0, 0, 0)]
    for match in _DEFINITION.finditer(code):
        if match.start() >= found[-1].end and (end := closing_bracket(code, match.end() - 1)):
            found.append(Function(match["name"], match.start(), match.end() - 1, end + 1))
    return found[1:]


def middle_kernel(text: str) -> Function:
    kernels = [one for one in functions(text) if re.search(r"\b(__)?kernel\b", text[one.start : one.brace])]
    return kernels[len(kernels) // 2]


def inside_function(text: str, function: Function) -> Spot:
    return Spot(text.count("\n", 0, function.brace) + 1, "  probe = 1;\n", ("probe",))


def outside_functions(text: str, function: Function) -> Spot:
    return Spot(text.count("\n", 0, function.start), "constant int added = probe;\n", ("probe",))


def inside_sycl_kernel(text: str) -> Spot:
    """clangd sees an unused variable; cl-lsp, that the kernel now captures a large table."""
    line = text.count("\n", 0, text.index("const int row"))
    return Spot(line, "      float probe = lookup.values[0];\n", ("probe", "lookup"))


def inside_middle_lambda(text: str, *, has_error: bool = False) -> Spot | None:
    """For any SYCL program. Both see an unknown name; or clangd an unused variable, and cl-lsp an allocation."""
    kernels = list(re.finditer(r"(?:\[=\]|LAMBDA)[\w\s]*\([^)]*\)[^{;]*\{[ \t]*\n", code_only(text)))
    line = text.count("\n", 0, kernels[len(kernels) // 2].end()) if kernels else None
    probe = "int typed = probe;\n" if has_error else "int *probe = new int;\n"
    return None if line is None else Spot(line, probe, ("probe", "allocate"))
