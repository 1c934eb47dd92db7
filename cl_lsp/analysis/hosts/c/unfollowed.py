"""What a function that is not followed may do, going by its type, its name and what it is given."""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.hosts.c import strings
from cl_lsp.analysis.hosts.c.strings import text_of
from cl_lsp.analysis.hosts.c.walk import Call, Walk
from cl_lsp.analysis.hosts.values import (
    EMPTY,
    Address,
    KernelChoice,
    KernelHandle,
    Place,
    ProgramHandle,
    Slot,
    Value,
    kernels_in,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

_RELEASES = re.compile(r"^(?:\w*_)?(?:clean_?up|release|destroy)", re.IGNORECASE)
_OPTION = re.compile(r"(?:^|\s)-(?:D|I|cl-)")
_PRINTS = re.compile(r"printf$|[a-z]Log$")


def not_followed(walk: Walk, call: Call) -> Value:
    callee = call.callee
    is_library = callee is not None and callee.location.in_system_header
    source = strings.source_among(walk, call, is_library=is_library)
    made = None if is_library else made_by_helper(walk, call, source)
    output = kernel_output(call) if kernels_in(made) else None
    parameters = callee.arguments() if callee else []
    for position, argument in enumerate(call.arguments):
        declared = parameters[position].type.canonical if position < len(parameters) else None
        walk.flow.lose(None if _RELEASES.search(call.name) else argument.value)
        if (declared is None and _PRINTS.search(call.name)) or (output and argument.value == Address(output)):
            continue
        if isinstance(argument.value, Address) and not (declared and declared.pointee.is_const):
            strings.expose(walk, argument, argument.value.place, source)
        elif argument.place and callee is None:  # it may be taken by reference
            walk.flow.blur(argument.place)
        elif argument.place and declared and declared.kind == TypeId.LVALUEREFERENCE and not declared.pointee.is_const:
            strings.expose(walk, argument, argument.place, source)
    if call.receiver and isinstance(call.receiver.value, KernelHandle | KernelChoice):
        walk.flow.lose(None if call.name.startswith("get") else call.receiver.value)
    elif call.receiver and call.receiver.place and not _is_const_method(callee):
        strings.expose(walk, call.receiver, call.receiver.place, source)
    if not is_library:
        for root in [root for root in walk.flow.state.values if isinstance(root, Slot) and root not in walk.constants]:
            walk.flow.blur((root,))
    if output:
        walk.flow.write(output, made)
        return None
    if callee and callee.kind == Kind.CONSTRUCTOR and not call.arguments:
        return EMPTY
    return made or (source if strings.can_hold_text(call.node.cursor.type) else None)


def _is_const_method(callee: Cursor | None) -> bool:
    return callee is not None and ") const" in callee.type.spelling


def made_by_helper(walk: Walk, call: Call, source: Text | None) -> Value:
    """What a function from another file returns, going by its type. It may also build a program that it is given."""
    texts = [text for given in call.arguments if (text := text_of(walk, given.value))]
    program = next((given.value for given in call.arguments if isinstance(given.value, ProgramHandle)), None)
    result = _expected_type(call)
    if result.endswith(("_cl_program *", "cl::Program")) and program is None:
        program = walk.recorder.program(walk.span(call.node), source or UNKNOWN_TEXT)
    if options := next((text for text in texts if not text.files and _OPTION.search(text.value)), None):
        walk.recorder.build(program, options + Text(" ") + UNKNOWN_TEXT)
    names = [text for text in texts if text.value.isidentifier() or text.choices]
    output = kernel_output(call)
    fills_one = output and (program or source or len(texts) > 1) and walk.flow.held(output) in (None, EMPTY, 0)
    if (result.endswith(("_cl_kernel *", "cl::Kernel")) or fills_one) and len(names) == 1:
        source = source or next((text + UNKNOWN_TEXT for text in texts if "kernel void" in text.value), None)
        program = program or (walk.recorder.program(walk.span(call.node), source) if source else None)
        return walk.recorder.kernel(walk.span(call.node), program, names[0], presumed=True)
    return program if result.endswith(("_cl_program *", "cl::Program")) else None


def kernel_output(call: Call) -> Place | None:
    """Where a function that is given the address of one kernel variable will put a kernel."""
    addresses = [
        given for given in call.arguments if given.node.cursor.type.canonical.spelling.endswith("_cl_kernel **")
    ]
    return addresses[0].value.place if len(addresses) == 1 and isinstance(addresses[0].value, Address) else None


def _expected_type(call: Call) -> str:
    """That of the variable which takes the result, since a function from a missing header has no type."""
    holder = call.node.parent
    while holder and holder.kind == Kind.UNEXPOSED_EXPR and len(holder.children) == 1:
        holder = holder.parent
    is_stored = holder and (
        holder.kind == Kind.VAR_DECL or (holder.kind == Kind.BINARY_OPERATOR and holder.cursor.operator == "=")
    )
    return (holder if holder and is_stored else call.node).cursor.type.canonical.spelling
