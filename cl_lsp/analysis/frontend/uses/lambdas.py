"""What stands around a SYCL kernel's lambda."""

import re

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.uses.scopes import code, nodes_of_kind, tree_around
from cl_lsp.analysis.frontend.uses.slots import slot_before
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.model.uses import LambdaSite
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import IDENTIFIER, Directive, defined_macros

_TEMPLATES = (Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)


def lambda_site(unit: TranslationUnit, extent: Span) -> LambdaSite | None:
    root = tree_around(unit, extent)
    node = root and node_at(unit, root, extent, Kind.LAMBDA_EXPR)
    if root is None or node is None:
        return None
    around, owner = list(node.ancestors()), root.cursor.parent
    return LambdaSite(
        any(outer.kind in _TEMPLATES for outer in around) or (owner is not None and owner.kind in _TEMPLATES),
        unit.is_from_macro(node.cursor.extent.start),
        tuple(introducer(unit, outer) for outer in around if outer.kind == Kind.LAMBDA_EXPR),
        slot_before(unit, node),
    )


def macro_without_this(unit: TranslationUnit, extent: Span) -> Edit | None:
    """For a lambda that a macro opens: puts in the macro that is defined beside it as the same, less `*this`."""
    root = tree_around(unit, extent)
    node = root and node_at(unit, root, extent, Kind.LAMBDA_EXPR)
    used = IDENTIFIER.match(code(unit, extent.path), extent.start)
    if node is None or used is None:
        return None
    path, _ = unit.spelling_place(node.cursor.extent.start)
    macros = defined_macros(unit.text(path)[: extent.start if path == extent.path else None])
    wanted = [(body.replace(",*this", ""), tests) for body, tests in map(_meaning, macros.get(used[0], ()))]
    twins = (name for name, lines in macros.items() if name != used[0] and list(map(_meaning, lines)) == wanted)
    return next((Edit(extent._replace(end=used.end()), twin) for twin in twins), None)


def _meaning(definition: Directive) -> tuple[str, list[Directive]]:
    """Returns a macro's body without spaces, and the conditions for it other than that it is not yet defined."""
    name = definition.macro
    tests = [test for test in definition.conditions if name not in IDENTIFIER.findall(test.rest)]
    return re.sub(r"[\s\\]", "", definition.rest.strip().removeprefix(name)), tests


def node_at(unit: TranslationUnit, root: Node, extent: Span, kind: int | None = None) -> Node | None:
    """Returns the outermost expression with this extent."""
    nodes = (
        nodes_of_kind(unit, root, kind) if kind else (node for node in root.walk() if node.kind >= Kind.UNEXPOSED_EXPR)
    )
    return next((node for node in nodes if unit.extent(node.cursor) == extent), None)


def introducer(unit: TranslationUnit, node: Node) -> Span:
    """Returns a lambda's `[...]`, or an empty span where a macro supplies it."""
    path, start, _ = unit.extent(node.cursor)
    text = code(unit, path)
    closing = closing_bracket(text, start) if text.startswith("[", start) else None
    return Span(path, start, start if closing is None else closing + 1)
