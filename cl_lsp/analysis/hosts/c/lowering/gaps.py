"""Code that an `#if` or an error has kept out of the tree. It may change any variable that it names."""

import re
from bisect import bisect_left

from cl_lsp.analysis.clang.cursor import Type
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES
from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import UNKNOWN, Block, Expression, Form
from cl_lsp.analysis.hosts.c.lowering.expressions import variable
from cl_lsp.analysis.hosts.c.lowering.scope import Scope, fields_of
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import IDENTIFIER, Directive, blank, branches_at, directives

_PATH = re.compile(r"(?<![\w.>])(?P<name>(?!\d)\w+)(?P<steps>(?:\s*(?:\.|->)\s*\w+(?![\w]|\s*\()|\s*\[[^\]\[]*\])*)")
_STEP = re.compile(r"\[[^\]]*\]|\w+")
_IN_C_SETTER = re.compile(r"clSetKernelArg\w*\s*\(\s*\Z")
_C_INDEX = re.compile(r"\s*,\s*(\d+)\s*,")
_METHOD_INDEX = re.compile(r"\s*(?:\.|->)\s*setArg\s*\(\s*(\d+)\s*,")
_IN_HARMLESS_CALL = re.compile(r"(?:cl(?:Release|GetKernel)\w*\s*\(|NDRangeKernel\s*\((?:[^,()]*,)?)\s*\Z")
_IS_ONLY_NAMED = re.compile(r"\s*(?:=|!=|;|\)\s*\{)")
_LOOK_BACK = 100


def optional_branch(scope: Scope, statement: Span, block: Span) -> int | None:
    """Returns where the innermost `#if` starts that holds a statement only because a macro was guessed."""
    branches = branches_at(scope.unit.text(statement.path), statement.start) if scope.guessed else []
    for branch in branches:
        if branch.start > block.start and not scope.guessed.isdisjoint(IDENTIFIER.findall(branch.rest)):
            return branch.start if branch.name in ("if", "ifdef", "elif") and "!" not in branch.rest else None
    return None


def mentions(scope: Scope, gap: Span) -> Block:
    text = scope.code(gap.path)[gap.start : gap.end]
    has_error = scope.types.has_error(gap)
    if "#" not in text and not has_error:
        return []
    found = directives(scope.unit.text(gap.path))
    inside = found[bisect_left(found, gap.start, key=_start) : bisect_left(found, gap.end, key=_start)]
    # The branch that is compiled does what the hidden one would, so no kernel is lost there.
    is_alternative = not has_error and any(_is_beside_visible_branch(directive, inside, gap) for directive in inside)
    text = _without_dead_code(text, inside, gap.start)
    block: Block = []
    for path in _PATH.finditer(text):
        if (target := _resolved(scope, path)) is not None:
            before = text[max(0, path.start() - _LOOK_BACK) : path.start()]
            index = (_C_INDEX if _IN_C_SETTER.search(before) else _METHOD_INDEX).match(text, path.end())
            is_harmless = is_alternative or _IN_HARMLESS_CALL.search(before) or _IS_ONLY_NAMED.match(text, path.end())
            block.append(code.Mention(target, int(index[1]) if index else None, not index and not is_harmless))
    return block


def _start(directive: Directive) -> int:
    return directive.start


def _is_beside_visible_branch(directive: Directive, inside: tuple[Directive, ...], gap: Span) -> bool:
    if not directive.name.startswith("el"):
        return False
    return directive.branches[0].start < gap.start or not any(later.follows is directive for later in inside)


def _without_dead_code(text: str, inside: tuple[Directive, ...], offset: int) -> str:
    """Blanks the directives, and what `#if 0` hides."""
    for directive in inside:
        is_dead = directive.follows and directive.follows.rest == "0" and directive.follows.start >= offset
        start = (directive.follows.start if is_dead and directive.follows else directive.start) - offset
        text = text[:start] + blank(text[start : directive.end - offset]) + text[directive.end - offset :]
    return text


def _resolved(scope: Scope, path: re.Match[str]) -> Expression | None:
    """Returns the variable or the field that a text such as `app->kernels[i].handle` names."""
    steps, declaration = _STEP.findall(path["steps"]), scope.body.names.get(path["name"])
    own = scope.body.cursor.parent if scope.body.function.callee.owner else None
    if declaration is None and own and (path["name"] == "this" or any(f.name == path["name"] for f in fields_of(own))):
        steps = steps if path["name"] == "this" else [path["name"], *steps]
        return _along(scope, scope.owner(None), own.type, steps) if steps else None
    declaration = declaration or scope.globals.get(path["name"])
    return _along(scope, variable(scope, declaration), declaration.type, steps) if declaration else None


def _along(scope: Scope, target: Expression, type_: Type, steps: list[str]) -> Expression:
    for step in steps:
        type_ = type_.canonical.pointee if type_.canonical.kind in REFERENCE_TYPES else type_.canonical
        plain = scope.types.of(type_)
        if plain.form is Form.POINTER and plain.target:
            target, type_ = code.Element(target, UNKNOWN if step[0] == "[" else None, plain.target), type_.pointee
        elif step[0] == "[":
            target, type_ = code.Member(target, None), type_.element
        if step[0] != "[":
            field = next((each for each in fields_of(type_.canonical.declaration) if each.name == step), None)
            if field is None:
                break
            target, type_ = code.Member(target, *scope.step(field)), field.type
    return target
