"""The words of one file, and the names that it defines."""

import re
from typing import NamedTuple

from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import IDENTIFIER, code_only, defined_macros, without_comments, without_directives
from cl_lsp.base.literals import python_code
from cl_lsp.project.file_kinds import FileKind, file_kind

API_CALL = re.compile(
    r"clSetKernelArg\w*|clCreateKernel|clCreateProgramWith\w+|clBuildProgram|clEnqueueNDRangeKernel|clEnqueueTask"
    r"|setArg|set_args?|enqueueNDRangeKernel|enqueue_\w+_range_kernel|KernelFunctor|make_kernel|EnqueueArgs"
    r"|cl::(?:Kernel|Program)|ocl::Kernel|compute::(?:kernel|program)"
)
_USES_KERNEL = re.compile(r"[sS]et(?:Kernel)?Arg|set_arg|NDRangeKernel|EnqueueTask|_range_kernel|EnqueueArgs")
_API_TYPE = re.compile(r"\bcl_kernel\b|\bnamespace (?:cl|(?:cv::)?ocl|boost::compute);")
_API_HINTS = ("Kernel", "kernel", "Program", "Arg", "_arg", "namespace cl")
_API_GUARD = re.compile(r"#define (?:CL_HPP_|__OPENCL_CL_H)\b")
_PYOPENCL = re.compile(r"^[ \t]*(?:import|from)\b[^\r\n]*\bpyopencl\b", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:import|from)\b(?:\([^()]*\)|[^\r\n])*", re.MULTILINE)
_PYTHON_DEFINITION = re.compile(r"^(?:(?:def|class)\s+(\w+)|(\w+)\s*=)", re.MULTILINE)
_C_DEFINITION = re.compile(
    r"(?<![\w~])(?:(?P<owner>\w+)(?:<[^;{}()]*?>)?::)?(?P<name>\w+)(?:(?<=operator)\(\))?\s*"
    r"\((?:[^;{}()]++|\((?:[^;{}()]++|\(\))*+\)|\{\})*+\)[\s\w&]*+(?:->[^;{}]*+)?(?:\{|:(?!:))"
)
_STATEMENTS = frozenset({"if", "for", "while", "switch", "catch", "constexpr", "return", "sizeof"})
_STATIC = re.compile(r"\bstatic\b[^;{}]*\Z")
_LOOK_BACK = 80
_AFTER_INITIALIZERS = re.compile(r"(?<=[)}])\s*\{|;")
_GENERIC = re.compile(r"\btemplate\b|\bvoid\s*(?:const\s*)?\*|\.\.\.|\bcl_kernel\b|\bKernel\b")
_QUOTED_DEFINE = re.compile(r'"[^"\n]*#define ')
_QUOTED = re.compile(r"""["'/\\](\w+)(?=(?:\.\w+)?["'])""")
_ATTRIBUTE = r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)"
_GAP = rf"(?:\s|\\n|\\|\"|{_ATTRIBUTE})+"  # in a string, a signature may run over several pieces
_KERNEL = re.compile(rf"kernel{_GAP}void{_GAP}(\w+)")
_IN_OTHER_ORDER = re.compile(rf"void{_GAP}(?:__)?kernel{_GAP}(\w+)\s*\(")
_BEHIND_MACRO = re.compile(
    r"^(?:(?:__)?kernel\s+)?[A-Z_]\w*(?:[ \t]*\([^;{}\n]*?\))?\s+(?:void\s+)?(\w+)\s*\([^;{}]*\{", re.MULTILINE
)


class Entry(NamedTuple):
    """What is noted of every file of a workspace."""

    calls_api: bool
    kernels: frozenset[str]  # those that it may define


class Definition(NamedTuple):
    name: str
    owner: str  # the class that is written before the name
    words: frozenset[str]
    calls_api: bool
    uses_kernel: bool  # it sets an argument, or launches
    is_private: bool
    is_generic: bool  # it takes any value, or a kernel
    has_options: bool  # it spells out an option or a directive for a kernel's build


class Outline(NamedTuple):
    words: frozenset[str]
    quoted: frozenset[str]  # the strings that are one word, and the stems of those that are paths
    definitions: tuple[Definition, ...] = ()  # C's functions and macros
    exports: frozenset[str] = frozenset()  # the names that a Python module defines

    def defines(self, name: str) -> bool:
        return any(definition.name == name for definition in self.definitions)


@per_file(weight=0.01)
def entry(path: str, text: str) -> Entry:
    kind = file_kind(path)
    return Entry(calls_api(text, kind), kernel_names(text, kind))


def calls_api(text: str, kind: FileKind) -> bool:
    if kind is FileKind.PYTHON:
        return "pyopencl" in text and bool(_PYOPENCL.search(text))
    if kind in (FileKind.OPENCL, FileKind.OTHER) or not any(hint in text for hint in _API_HINTS):
        return False
    if not (API_CALL.search(text) or _API_TYPE.search(text)) or _is_copy_of_api(text):
        return False
    code = code_only(text)
    return bool(API_CALL.search(code) or (kind is not FileKind.HEADER and _API_TYPE.search(code)))


def _is_copy_of_api(text: str) -> bool:
    """Projects often carry the Khronos headers."""
    return bool(_API_GUARD.search(text))


def kernel_names(text: str, kind: FileKind) -> frozenset[str]:
    found = _defined_kernels(text, kind)
    if found and kind is not FileKind.PYTHON and ("//" in text or "/*" in text):
        found = _defined_kernels(without_comments(text), kind)
    return frozenset(found)


def _defined_kernels(text: str, kind: FileKind) -> list[str]:
    found = _KERNEL.findall(text) + _IN_OTHER_ORDER.findall(text) if "kernel" in text else []
    if kind is FileKind.OPENCL and not found:  # a macro may supply `kernel void`
        return _BEHIND_MACRO.findall(text)
    return found


@per_file(weight=2)
def outline(path: str, text: str) -> Outline:
    if file_kind(path) is not FileKind.PYTHON:
        quoted = frozenset(_QUOTED.findall(without_comments(text)))
        return Outline(_words(code_only(text)), quoted, _c_definitions(text))
    code = python_code(text)
    exports = frozenset(defined or assigned for defined, assigned in _PYTHON_DEFINITION.findall(code))
    return Outline(_words(code), frozenset(_QUOTED.findall(text)), (), exports)


@per_file(weight=0.05)
def imported(_path: str, text: str) -> frozenset[str]:
    """Returns the words of a Python module's import statements."""
    return _words(" ".join(_IMPORT.findall(text)))


def _c_definitions(text: str) -> tuple[Definition, ...]:
    code, strings = without_directives(text), without_comments(text)
    heads = [head for head in _C_DEFINITION.finditer(code) if head["name"] not in _STATEMENTS]
    found, end = [], 0
    for number, head in enumerate(heads):
        if head.start() < end:  # a member's initializer
            continue
        end = _body_end(code, head.end() - 1) or (heads[number + 1].start() if number + 1 < len(heads) else len(code))
        is_private = bool(_STATIC.search(code, max(0, head.start() - _LOOK_BACK), head.start()))
        start = max(code.rfind(mark, max(0, head.start() - _LOOK_BACK), head.start()) for mark in ";{}") + 1
        start = start or head.start()
        found.append(_definition(head["name"], head["owner"] or "", code[start:end], strings[start:end], is_private))
    for name, directives in defined_macros(text).items():
        body = " ".join(directive.rest for directive in directives)
        found.append(_definition(name, "", body, body, False))
    return tuple(found)


def _body_end(code: str, start: int) -> int | None:
    """Returns where the body closes that opens at `start`, or after the initializers there."""
    opening = _AFTER_INITIALIZERS.search(code, start) if code[start] == ":" else None
    position = opening.end() - 1 if opening else start
    return closing_bracket(code, position) if code[position] == "{" else None


def _definition(name: str, owner: str, code: str, strings: str, is_private: bool) -> Definition:
    calls = API_CALL.findall(code)
    is_api = bool(calls) or "cl_kernel" in code or "cl_program" in code
    uses_kernel = any(map(_USES_KERNEL.search, calls))
    has_options = "-D" in strings or bool(_QUOTED_DEFINE.search(strings))
    is_generic = bool(_GENERIC.search(code.partition("{")[0]))
    return Definition(name, owner, _words(code), is_api, uses_kernel, is_private, is_generic, has_options)


def _words(code: str) -> frozenset[str]:
    return frozenset(IDENTIFIER.findall(code))
