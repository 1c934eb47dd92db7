"""Makes a functor keep only the fields of a member that the program uses.

Before:  Clip clip;
After:   struct clip_fields {
           decltype(Clip::ceiling) ceiling;
           clip_fields(const Clip &whole = Clip()) : ceiling(whole.ceiling) {}
         } clip;

The new struct is made from the old one, so all that builds the functor stays as it is.
"""

import re
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.captures import with_captures
from cl_lsp.analysis.fixes.arguments.members import has_mutable_field, written_path
from cl_lsp.analysis.fixes.arguments.offering import Rewrite
from cl_lsp.analysis.fixes.arguments.pieces import Piece, copyable_pieces, names_are_free
from cl_lsp.analysis.fixes.arguments.prediction import struct_of
from cl_lsp.analysis.fixes.arguments.sharing import appears_elsewhere
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.functors import functor_member
from cl_lsp.analysis.model import Argument, Capture, Edit, Kernel, Span
from cl_lsp.base.lines import indent_at, line_start, newline_of

_TYPE = re.compile(
    r"(?:const\s+)?(?:struct\s+|class\s+)?((?:typename\s+)?(?:::)?\w+(?:<[^;]*>|::\w+)*)(?:\s+const)?\s+"
)


def split_member(kernel: Kernel, argument: Argument, context: FixContext) -> Rewrite | None:
    name, declaration = argument.name, argument.declaration
    if declaration is None or not kernel.extent.contains(declaration) or has_mutable_field(argument.layout, context):
        return None
    written = _TYPE.fullmatch(context.code(declaration.path), declaration.start, argument.span.start)
    is_last = re.compile(r"\s*;").match(context.code(declaration.path), declaration.end)
    member = context.syntax(functor_member, name, argument.span) if written and is_last else None
    pieces = member and copyable_pieces(argument, member.uses, context)
    if not written or not member or not pieces:
        return None
    fields = ["_".join(map(str, piece.path)) for piece in pieces]
    new_type, elsewhere = f"{name.strip('_')}_fields", rf"\b{context.code_at(kernel.span)}\b|(?:\.|->)\s*{name}\b"
    if len({*fields, new_type}) <= len(fields) or not names_are_free([new_type], kernel.extent, context):
        return None
    smaller = replace(argument, layout=struct_of([piece.layout for piece in pieces]), unused_bytes=0)
    own = [smaller if other is argument else other for other in kernel.arguments if other.capture is Capture.MEMBER]
    after = with_captures(kernel, own)
    if after is None or appears_elsewhere(elsewhere, declaration.path, context):
        return None
    lines = _definition(new_type, written[1], dict(zip(fields, pieces, strict=True)), member.has_default_value)
    old_type = declaration._replace(end=written.end(1))
    edits = [Edit(old_type, "const " * written[0].startswith("const ") + _laid_out(lines, declaration, context))]
    for field, piece in zip(fields, pieces, strict=True):
        edits += replace(piece, name=f"{name}.{field}").renames if len(piece.path) > 1 else []
    if any(edit.span.path != declaration.path for edit in edits):
        return None  # a header's template serves other types too
    return Rewrite(f"Keep only the used fields of `{name}`", tuple(edits), after)


def _definition(name: str, whole: str, pieces: dict[str, Piece], has_default_value: bool) -> list[str]:
    """The fields take their types from the old struct, which may be a template's parameter."""
    lines = [f"struct {name} {{"]
    for field, piece in pieces.items():
        type_ = f"decltype({whole.removeprefix('typename').lstrip()}::{written_path(piece.path)[1:]})"
        lines.append(f"std::decay_t<{type_}> {field};" if isinstance(piece.path[-1], int) else f"{type_} {field};")
    values = ", ".join(f"{field}(whole{written_path(piece.path)})" for field, piece in pieces.items())
    default = f" = {whole}()" if has_default_value else ""
    return [*lines, f"{name}(const {whole} &whole{default}) : {values} {{}}", "}"]


def _laid_out(lines: list[str], declaration: Span, context: FixContext) -> str:
    text, start = context.text(declaration.path), declaration.start
    if text[line_start(text, start) : start].strip():
        return " ".join(lines)
    indent = indent_at(text, start)
    gap, step = newline_of(text) + indent, indent[-1:] if indent.endswith("\t") else indent[:4] or "  "
    return gap.join([lines[0], *(step + line for line in lines[1:-1]), lines[-1]])
