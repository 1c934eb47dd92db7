"""What a name in the text stands for: the compiler's answer where there is one, or else by the rules of scope."""

from cl_lsp.analysis.editing.builtins import BuiltinEntry, builtin, builtins
from cl_lsp.analysis.editing.index import MEMBERS, TAGS, Role, Symbol
from cl_lsp.analysis.editing.macros import macro_parameters
from cl_lsp.analysis.editing.members import accessor_before, member, owner_type, swizzle_type
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.lexer import Directive

_ABOUT_MACROS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "undef", "pragma", "include"})


def meanings(view: View, start: int, name: str) -> list[Symbol]:
    """Usually one symbol. Several where a macro's text has many meanings, or where a field's record is not known."""
    declared = view.declared_at.get(start)
    if keys := view.main.uses.get(start):
        if used := _by_keys(view, name, keys):
            return used if declared is None or declared.key in keys else [declared, *used]
    elif declared:
        return [declared]
    directive = view.code.directive_at(start)
    if directive and (directive.name != "define" or _is_parameter(view, directive, name, start)):
        return _in_directive(view, directive, start, name)
    found = _as_macro(view, start, name, in_macro=directive is not None)
    if found is None and (accessor := accessor_before(view, start)) is not None:
        return _as_member(view, accessor, name)
    found = found or _by_scope(view, start, name)
    return [found] if found else []


def symbol_at(view: View, offset: int) -> Symbol | None:
    word = view.code.word_at(offset)
    found = meanings(view, word[0], view.code.text[word[0] : word[1]]) if word else []
    return found[0] if found else None


def builtin_at(view: View, start: int, name: str) -> BuiltinEntry | None:
    """For a name that has no meaning of the user's."""
    if accessor_before(view, start) is not None:
        return None
    directive = view.code.directive_at(start)
    if directive and (start < directive.argument or directive.name in ("include", "error", "warning", "pragma")):
        return None
    attribute = builtins("attribute").get(name.strip("_"))
    return attribute if attribute and is_in_attribute(view, start) else builtin(name)


def is_in_attribute(view: View, offset: int) -> bool:
    """Directly inside `__attribute__((…))`."""
    brackets = view.code.open_brackets(offset)
    inner, outer = next(brackets, None), next(brackets, None)
    return bool(inner and outer and view.code.word_before(outer[0]) == "__attribute__")


def _by_keys(view: View, name: str, keys: tuple[str, ...]) -> list[Symbol]:
    """For each key, the declaration that says most."""
    found = filter(None, (view.with_key(name, key) for key in keys))
    return [
        max(symbols, key=lambda candidate: (not candidate.is_guessed, candidate.is_definition)) for symbols in found
    ]


def _is_parameter(view: View, directive: Directive, name: str, start: int) -> bool:
    return start < directive.argument or any(
        parameter.name == name for parameter in macro_parameters(view.path, view.code, directive)
    )


def _in_directive(view: View, directive: Directive, start: int, name: str) -> list[Symbol]:
    if start < directive.argument:
        return []
    if directive.name == "define":
        return [symbol for symbol in macro_parameters(view.path, view.code, directive) if symbol.name == name]
    is_file_name = directive.name == "include" and view.code.character_after(directive.argument) == "<"
    if directive.name not in _ABOUT_MACROS or is_file_name:
        return []
    found = view.lookup(name, start, (Role.MACRO,))
    if found is None and directive.name == "pragma":  # `#pragma unroll count`
        found = view.lookup(name, start)
        return [found] if found and view.code.word_before(start) == "unroll" else []
    return [found] if found else []


def _as_macro(view: View, start: int, name: str, *, in_macro: bool) -> Symbol | None:
    """A macro's text may use macros that are defined further down."""
    macro = view.macro(name, start)
    if macro is None and in_macro and view.lookup(name, start) is None:
        macro = view.lookup(name, start, (Role.MACRO,))
    if macro is None or macro.parameters is None or view.code.character_after(start + len(name)) == "(":
        return macro
    is_other = accessor_before(view, start) is not None or view.lookup(name, start) or builtin(name)
    return None if is_other else macro  # handed to another macro by name


def _as_member(view: View, accessor: int, name: str) -> list[Symbol]:
    if owner := owner_type(view, accessor):
        found = member(view, owner, name)
        return [found] if found else []
    if swizzle_type("float16", name):  # far more often a vector's component than a field
        return []
    return list({symbol.key: symbol for symbol in view.named(name) if symbol.role in MEMBERS}.values())


def _by_scope(view: View, start: int, name: str) -> Symbol | None:
    previous = view.code.word_before(start)
    if previous in ("struct", "union", "enum", "class"):
        return view.lookup(name, start, TAGS)
    if previous == "goto":
        return view.lookup(name, start, (Role.LABEL,))
    found = view.lookup(name, start)
    if found is None and builtin(name) is None:
        return view.lookup(name, start, (Role.MACRO,))  # one that another configuration defines
    return found
