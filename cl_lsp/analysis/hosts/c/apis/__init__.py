"""The libraries whose calls are understood: one table for each, by class and name."""

from cl_lsp.analysis.hosts.c.apis import bindings, boost, containers, opencl, opencv, strings
from cl_lsp.analysis.hosts.c.code import UNKNOWN_TYPE, Call, Form
from cl_lsp.analysis.hosts.c.walk import BASE, Handler, Invocation, Operand, Walk
from cl_lsp.analysis.hosts.values import is_unknown

# A constructor has an empty name, and a function an empty class. `*` stands for any other method.
_TABLE = {**bindings.TABLE, **boost.TABLE, **opencv.TABLE, **containers.TABLE, **strings.TABLE}
_UNRESOLVED = {"setArg": "cl::Kernel", "enqueueNDRangeKernel": "cl::CommandQueue", "set_arg": "boost::compute::kernel"}


def handler(call: Call) -> Handler | None:
    if call.handler is UNKNOWN_TYPE:
        call.handler = _look_up(call)
    found: Handler | None = call.handler
    return found


def _look_up(call: Call) -> Handler | None:
    callee, receiver = call.callee, call.receiver
    if receiver is None and (known := function(call.name)) and not (callee and callee.owner and callee.definition):
        return known
    if callee and not callee.is_library and not callee.scope.startswith("cv::"):
        return None
    if callee and callee.is_constructor:
        return _TABLE.get((containers.family(callee.scope), ""))
    if receiver is None:
        scope = callee.scope if callee else ""
        return _TABLE.get((scope, call.name)) or (
            None if scope.startswith(("cl", "boost", "cv")) else _TABLE.get(("", call.name))
        )
    classes = [containers.family(receiver.type.name), containers.family(callee.scope) if callee else ""]
    if callee is None and not receiver.type.lineage:
        classes.append(_UNRESOLVED.get(call.name, ""))
    found = (_TABLE.get((class_, name)) for name in (call.name, "*") for class_ in classes if class_)
    return next(filter(None, found), None)


def function(name: str) -> Handler | None:
    """Returns what a function of OpenCL's C API does."""
    if name in opencl.CALLS:
        return opencl.CALLS[name]
    return opencl.harmless if name.startswith(("clRelease", "clRetain", "clGetKernel", "clGetProgram")) else None


def function_of_type(call: Invocation) -> Handler | None:
    """Returns the function of the API that a pointer must lead to, going by what it is given."""
    types = [given.type for given in call.arguments]
    handles = tuple(type_.name for type_ in types[:2] if type_.name.startswith("cl_"))
    name = opencl.BY_TYPE.get((handles, len(types)))
    if name == "clSetKernelArg" and not types[1].form is types[2].form is Form.INTEGER:
        return None
    if name == "clCreateProgramWithSource" and call.node.type.name != "cl_program":
        name = "clCreateBuffer" if call.node.type.name == "cl_mem" else None
    if name == "clCreateKernel" and call.node.type.name != "cl_kernel":
        return None
    if name is None and handles in (("cl_kernel",), ("cl_kernel", "cl_device_id")) and len(types) in (1, 5, 6):
        return opencl.harmless if call.node.callee is None and call.node.type.form is Form.INTEGER else None
    return opencl.CALLS[name] if name else None


def with_library_bases(walk: Walk, call: Invocation) -> Invocation:
    """A library sees only its own part of an object that derives from one of its classes."""

    def base(given: Operand) -> Operand:
        is_derived = given.type.form is Form.CLASS and given.type.lineage
        if given.place and (
            is_derived or (given.type is UNKNOWN_TYPE and given is call.receiver and given.value is None)
        ):
            place = (*given.place, BASE)
            if not is_unknown(value := walk.flow.read(place)):
                return given._replace(value=value, place=place)
        return given

    is_binding = call.node.callee is not None and call.node.callee.scope.startswith(("cl::", "boost::", "cv::"))
    return (
        Invocation(call.node, [*map(base, call.arguments)], call.receiver and base(call.receiver))
        if is_binding
        else call
    )
