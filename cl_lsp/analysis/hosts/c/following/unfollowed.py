"""What a function that is not followed may do, going by its type and by what it is given."""

from cl_lsp.analysis.hosts.c.apis import strings
from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import KERNEL_TYPES, Form, FunctionPointer, HostType
from cl_lsp.analysis.hosts.c.walk import Invocation, Operand, Walk
from cl_lsp.analysis.hosts.texts import (
    is_name,
    is_option,
    is_perhaps_path,
    is_source,
    names_kernel_file,
    perhaps_contents,
    rewritten,
)
from cl_lsp.analysis.hosts.values import (
    Address,
    Choice,
    Members,
    Missing,
    Place,
    ProgramHandle,
    Role,
    Symbol,
    Value,
    is_null,
    is_unknown,
    kernels_in,
    options_of,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

_PROGRAMS = ("cl_program", "cl::Program", "boost::compute::program")


def not_followed(walk: Walk, call: Invocation, this: Place = ()) -> Value:
    callee, flow = call.node.callee, walk.flow
    is_library = callee is not None and callee.is_library
    if is_library and all(
        type(given.value) is int or (given.value is None and not given.place) for given in call.operands
    ):
        return None
    source = _source_among(walk, call, is_library=is_library)
    parameters = callee.parameters if callee else ()
    for position, given in enumerate(call.arguments):
        _hand_over(walk, given, parameters[position] if position < len(parameters) else None, source, is_library)
    if call.receiver and is_library and call.receiver.place:
        flow.lose(call.receiver.value)
        if not (callee and callee.is_const):
            strings.expose(walk, call.receiver, call.receiver.place, source)
    elif call.receiver and kernels_in(call.receiver.value) and not isinstance(call.receiver.value, Members):
        flow.lose(None if call.node.name.startswith("get") else call.receiver.value)
    elif place := this or (call.receiver and call.receiver.place):
        if callee is None or walk.program.neighbours.may_use_api(callee.name, callee.classes, callee.header):
            lose_wrapped(walk, place)
        if not (callee and callee.is_const):
            flow.blur(place)
    if is_library:
        return source if strings.can_hold_text(call.node.type) else None
    for root in walk.initialized:
        if root.header and root in flow.state.values:
            flow.blur((root,))
    result = guessed_result(walk, call, None, is_followed=False)
    return result or (Missing(frozenset({Symbol(Role.DEFINES, callee.name, callee.header)})) if callee else None)


def _hand_over(walk: Walk, given: Operand, declared: HostType | None, source: Text | None, is_library: bool) -> None:
    value, flow = given.value, walk.flow
    if isinstance(value, FunctionPointer) and (function := walk.program.definition(value.callee)):
        walk.callbacks.add(function.span)
    elif isinstance(value, Address):
        if not (declared and declared.target and declared.target.is_const):
            strings.expose(walk, given, value.place, source)
        if not is_library or (given.type.target and given.type.target.name in KERNEL_TYPES):
            flow.lose(value)
    else:
        flow.lose(value if not given.type.lineage else given.place and Address(given.place))
        if given.place and declared and declared.is_reference and not declared.is_const:
            strings.expose(walk, given, given.place, source)
        elif given.place and declared is None and not is_library and walk.program.main.has_references:
            flow.blur(given.place)


def lose_wrapped(walk: Walk, place: Place) -> None:
    """Code out of sight gets an object. If that wraps one kernel, it may well set its arguments."""
    walk.flow.lose(Address(place))
    kernels = kernels_in(walk.flow.read(place))
    if len({kernel.name for kernel in kernels}) == 1:
        walk.flow.untracked.update(kernels)


def _source_among(walk: Walk, call: Invocation, *, is_library: bool) -> Text | None:
    """A function that is given a kernel file's name, or its contents, is taken to hand those contents on."""
    texts = {text: given for given in call.operands if (text := text_of(walk, given.value))}
    if read := [text for text in texts if text.files or (is_source(text) and not is_library)]:
        is_reading = is_library or is_perhaps_path(read[0]) or strings.is_stream(texts[read[0]].type)
        return read[0] if is_reading and len(read) == 1 else rewritten(read[0])
    paths = [text for text in texts if names_kernel_file(text)]
    if len(paths) != 1:
        return None
    return None if is_library else perhaps_contents(paths[0])


def guessed_result(walk: Walk, call: Invocation, result: Value, *, is_followed: bool = True) -> Value:
    """Fills in what following a call could not tell, from the kernel's name or source that the call is given."""
    type_ = call.node.type
    is_open = any(is_unknown(option) for option in options_of(result)) or result == UNKNOWN_TEXT
    if not (is_open or (isinstance(result, Choice) and kernels_in(result))) or (is_followed and type_.name == "void"):
        return result
    texts = [text for given in call.arguments if (text := text_of(walk, given.value))]
    names = [text for text in texts if is_name(text)]
    if made := [kernel for kernel in kernels_in(result) if kernel.name in [name.value for name in names]]:
        return walk.recorder.from_cache(result, made)
    if not is_open or (not texts and not type_.name.endswith("rogram")):
        return result
    source = _source_among(walk, call, is_library=False)
    program = _program(walk, call, texts)
    if type_.name in _PROGRAMS:
        return program
    names = [name for name in names if walk.recorder.is_kernel(name.value)] or names
    output = None if is_followed else _kernel_output(walk, call)
    if len(names) == 1 and (type_.name in KERNEL_TYPES or output):
        kernel = walk.recorder.kernel(call.node, call.node.span, program, names[0], presumed=True)
        walk.flow.lose(kernel)
        if output:
            walk.flow.write(output, kernel)
        return None if output else kernel
    if strings.can_hold_text(type_) and (source or (type_.name != "void" and (type_.target or type_).name != "void")):
        return source or result
    if len(names) == 1 and type_.form in (Form.INTEGER, Form.POINTER) and (type_.size or 0) > 1:
        return (
            walk.recorder.named_kernel(call.node, names[0], call.node.span, program, is_followed=is_followed) or result
        )
    return result


def _program(walk: Walk, call: Invocation, texts: list[Text]) -> Value:
    """Returns the program that a function is given, or that it must make of the source which it is given."""
    program = next((given.value for given in call.arguments if isinstance(given.value, ProgramHandle)), None)
    sources = [text for text in texts if is_source(text)] or [*map(perhaps_contents, filter(names_kernel_file, texts))]
    has_handle_type = call.node.type.name in (*_PROGRAMS, *KERNEL_TYPES) or _kernel_output(walk, call)
    if program is None and has_handle_type and (len(sources) == 1 or call.node.type.name in _PROGRAMS):
        source = sources[0] + UNKNOWN_TEXT if len(sources) == 1 else UNKNOWN_TEXT
        program = walk.recorder.program(call.node, source)
    if options := next((text for text in texts if not is_source(text) and is_option(text)), None):
        walk.recorder.build(call.node, program, options + Text(" ") + UNKNOWN_TEXT)
    return program


def _kernel_output(walk: Walk, call: Invocation) -> Place | None:
    """Returns where a function that is given the address of one empty kernel variable will put a kernel."""
    outputs = [given.value for given in call.arguments if given.type.target and given.type.target.name in KERNEL_TYPES]
    if len(outputs) != 1 or not isinstance(outputs[0], Address):
        return None
    held = walk.flow.held(outputs[0].place)
    return outputs[0].place if is_unknown(held) or is_null(held) else None
