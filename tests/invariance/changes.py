"""Seeded changes to a project's files that mean nothing to a compiler. Each takes and returns texts by file name."""

import ast
import re

_COMMENTS = [
    "TODO: try get_pointer_type, malloc_shared or sycl::free here",
    'see "other.cl" and clSetKernelArg(kernel, 0, sizeof(int), &n)',
    "barrier(CLK_LOCAL_MEM_FENCE); }",
    "__kernel void old(__global double *x) {",
    "was ${T} scale = %d, with -DTILE=8",
    "größer als 2 ≤ 数, it's fine",
    "#include <sycl/sycl.hpp>",
    "long " * 120,
]
_NAMES = ["release_{}", "find_{}", "{}Log", "module{}", "thing_{}", "load_{}_path", "q{}"]
_C_TOKEN = re.compile(r'''//.*|/\*[\s\S]*?\*/|^[ \t]*#(?:.*\\\n)*.*|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\w+|\S''', re.M)  # fmt: skip  # noqa: E501
_C_DECLARED = re.compile(r"\b(?!return|else|struct|class|union|new|delete|namespace|goto|typename)\w+[ *&]+([a-z]\w*)\s*[=,;)\[(]")  # fmt: skip  # noqa: E501
_NOT_OURS = {"main", "self", "void", "int", "float", "double", "char", "long", "const", "operator", "sizeof", "new"}


def add_comments(files, rng):
    def between_lines(name, text):
        lines = text.split("\n")
        for number in sorted(rng.choices(_free_lines(name, text), k=6), reverse=True):
            lines.insert(number, f"{_comment_mark(name)} {rng.choice(_COMMENTS)}")
        return "\n".join(lines)

    return _in_sources(files, between_lines)


def pad(files, rng):
    """Puts a long comment into the code, and many unused functions after it."""

    def padded(name, text):
        lines = text.split("\n")
        lines.insert(rng.choice(_free_lines(name, text)), f"{_comment_mark(name)} filler\n" * 3000)
        function = "def spare{}(x):\n    return x\n" if name.endswith(".py") else "int spare{}(int x) {{ return x; }}\n"
        return "\n".join(lines) + "\n" + "".join(map(function.format, range(300)))

    return _in_sources(files, padded)


def reformat(files, rng):
    def spaced(token):
        gap = rng.choice(["", "", " ", "\n", "\n\t"])
        return token[0] + gap if token[0] in "(){},;" else token[0]

    def reformatted(name, text):
        text = ast.unparse(ast.parse(text)) + "\n" if name.endswith(".py") else _C_TOKEN.sub(spaced, text)
        return text.replace("\n", rng.choice(["\n", "\r\n"]))

    return _in_sources(files, reformatted)


def rename(files, rng):
    """Renames the variables and functions that only one file knows of."""

    def renamed(name, text):
        elsewhere = set(re.findall(r"\w+", "\n".join(other for key, other in files.items() if key != name)))
        own = _python_names(text) if name.endswith(".py") else _c_names(text)
        fresh = {old: rng.choice(_NAMES).format(f"v{index}") for index, old in enumerate(sorted(own - elsewhere))}
        if not name.endswith(".py"):
            return _C_TOKEN.sub(lambda token: fresh.get(token[0], token[0]), text)
        tree = ast.parse(text)
        for node in ast.walk(tree):
            for field in ("id", "arg", "name"):
                if isinstance(node, ast.Name | ast.arg | ast.FunctionDef) and getattr(node, field, None) in fresh:
                    setattr(node, field, fresh[getattr(node, field)])
        return ast.unparse(tree) + "\n"

    return _in_sources(files, renamed)


def _in_sources(files, change):
    return {name: text if name.endswith(".toml") else change(name, text) for name, text in files.items()}


def _comment_mark(name):
    return "#" if name.endswith(".py") else "//"


def _free_lines(name, text):
    """The numbers of the lines that do not start inside a string, a comment or a directive."""
    pattern = re.compile(r'"""[\s\S]*?"""|\\\n') if name.endswith(".py") else _C_TOKEN
    spans = [token.span() for token in pattern.finditer(text)]
    starts = [0, *(line.end() for line in re.finditer("\n", text))]
    return [number for number, start in enumerate(starts) if not any(a < start <= b for a, b in spans)]


def _c_names(text):
    tokens = [token[0] for token in _C_TOKEN.finditer(text)]
    quoted = " ".join(token for token in tokens if len(token) > 1 and not re.fullmatch(r"\w+", token))
    members = re.findall(r"(?:\.|->|::)\s*(\w+)", text) + re.findall(r"(\w+)\s*::", text)
    called = re.findall(r"[\w)\]]\s[*&]\s(\w+)", text)  # `a * b(` is no declaration
    return set(_C_DECLARED.findall(text)) - {*re.findall(r"\w+", quoted), *members, *called, *_NOT_OURS}


def _python_names(text):
    nodes = list(ast.walk(ast.parse(text)))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.name for node in nodes if isinstance(node, ast.FunctionDef) and not node.name.startswith("__")}
    shared = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    shared |= {node.arg for node in nodes if isinstance(node, ast.keyword)}
    return bound - shared - _NOT_OURS
