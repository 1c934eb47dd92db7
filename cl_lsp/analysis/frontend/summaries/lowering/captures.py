"""What the host's side of a SYCL program says about the variables that a kernel captures."""

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.declarations import Declarations, sycl_class
from cl_lsp.analysis.frontend.summaries.scan import CASTS
from cl_lsp.analysis.ir import AddressSpace, Buffer, Expression
from cl_lsp.analysis.model import Language, TypeKind

_ALLOCATORS = ("malloc", "aligned_alloc")


def from_host(name: Cursor, variable: Cursor, function: Cursor, declarations: Declarations) -> Expression | None:
    """What a variable holds if it is the host's. `name` stands in `function`, and refers to it."""
    if declarations.language is not Language.SYCL or variable.has_global_storage:
        return None
    from cl_lsp.analysis.frontend.sycl.launches.captured_sizes import captured_size

    return buffer_of(variable, declarations) or captured_size(declarations.unit, name, variable, function)


def buffer_of(variable: Cursor, declarations: Declarations) -> Buffer | None:
    """An accessor, a stream, or a pointer to an allocation of its own. Two other pointers may well share one."""
    key = (buffer_of, variable.declared)
    if key not in declarations.unit.memo:
        declarations.unit.memo[key] = _buffer(variable, declarations)
    found: Buffer | None = declarations.unit.memo[key]
    return found


def _buffer(variable: Cursor, declarations: Declarations) -> Buffer | None:
    layout = declarations.layouts.of(variable.type)
    kind = sycl_class(layout)[0]
    buffer = Buffer(variable.name, declarations.unit.name_span(variable))
    if layout.is_group_memory:
        return buffer._replace(space=AddressSpace.LOCAL)
    if kind == "accessor":
        return buffer
    call = _initial_call(variable) if kind == "stream" or layout.kind is TypeKind.POINTER else None
    if call is None:
        return None
    if kind == "stream":
        sizes = [value if isinstance(value := size.evaluate(), int) else None for size in call.arguments()[:2]]
        return buffer._replace(stream_sizes=(sizes[0], sizes[1])) if len(sizes) == 2 else None
    return buffer if call.name.startswith(_ALLOCATORS) and _never_changes(variable, declarations.unit) else None


def _initial_call(variable: Cursor) -> Cursor | None:
    initializer = variable.initializer
    node = tree(initializer).bare() if initializer else None
    while node and node.children and (node.kind in CASTS or _is_copy(node)):
        node = node.children[-1].bare()
    return node.cursor if node and node.kind == Kind.CALL_EXPR else None


def _is_copy(node: Node) -> bool:
    callee = node.cursor.referenced if node.kind == Kind.CALL_EXPR and len(node.children) == 1 else None
    return callee is not None and callee.kind == Kind.CONSTRUCTOR


def _never_changes(variable: Cursor, unit: TranslationUnit) -> bool:
    from cl_lsp.analysis.frontend.sycl.launches.constants import Constants

    return Constants.of(unit).never_changes(variable)
