"""The errors of a statement that is still being typed, which are the same with and without the lambda's launch."""

import re

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.frontend.sycl.incremental.surroundings import Surroundings
from cl_lsp.analysis.frontend.sycl.kernels.damage import HIDDEN_CAPTURE
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject
from cl_lsp.analysis.model import Argument, Closure
from cl_lsp.base.lexer import code_only

# Other messages may spell a variable's type, which a reduced host function declares in its own way.
_SYNTAX = re.compile(r"expected (?:';'|expression$|unqualified-id$|':'$|'\(' )")
_UNKNOWN_NAME = re.compile(r"(use of undeclared identifier|unknown type name|no template named) '(\w+)'$")
_UNKNOWN_MEMBER = re.compile(r"no member named '\w+' in ")
_ALIAS = re.compile(r"\b(?:using|typedef)\b")


def needs_no_launch(errors: list[Diagnostic], body: str, around: Surroundings) -> bool:
    """`errors` are those in `body`."""
    code = code_only(body) if errors else ""
    return not _ALIAS.search(code) and all(_is_plain(error.message, code, around) for error in errors)


def is_lower_bound(closure: Closure) -> bool:
    """Whether an error in the lambda is why its size is not exact."""
    return closure.unknown.startswith(HIDDEN_CAPTURE)


def is_same_in_an_instance(user: FunctionObject, captures: list[Argument]) -> bool:
    """An instance is lost to a broken declaration, and captures only for the expressions that survived an error."""
    variables = user.expression.descendants({Kind.VAR_DECL}) if user.expression else ()
    are_named = all(capture.span in capture.uses for capture in captures)
    return are_named and not any(variable.is_invalid for variable in variables)


def _is_plain(message: str, code: str, around: Surroundings) -> bool:
    """In a template, a call or a member is looked up only in the instance, and an error there costs all of it."""
    if unknown := _UNKNOWN_NAME.match(message):
        complaint, name = unknown.groups()
        is_operand = "identifier" in complaint and not re.search(rf"\b{name}\s*[(<]", code)
        may_be_left_out = name in around.earlier_names
        return not may_be_left_out and (is_operand or not around.loses_template)
    return bool(_SYNTAX.match(message) or (_UNKNOWN_MEMBER.match(message) and not around.loses_template))
