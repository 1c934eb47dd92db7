"""Code that an `#if` or an error has kept out of the tree. It may change any variable that it names."""

import re

from cl_lsp.analysis.hosts.c.syntax import SETTER
from cl_lsp.analysis.hosts.c.walk import Walk
from cl_lsp.analysis.hosts.values import (
    Address,
    Handle,
    KernelChoice,
    KernelHandle,
    Members,
    Place,
    Slot,
    Value,
    is_empty,
    joined,
    kernels_in,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Text
from cl_lsp.base.lexer import IDENTIFIER

_MENTION = re.compile(r"(?P<name>(?!\d)\w+)(?P<fields>(?:\s*(?:\.|->)\s*(?!setArg\b)\w+)*)")
_IN_C_SETTER = re.compile(r"clSetKernelArg\w*\s*\(\s*\Z")
_INDEX = {True: re.compile(r"\s*,\s*(\d+)\s*,"), False: re.compile(r"\s*\.\s*setArg\s*\(\s*(\d+)\s*,")}
_IN_HARMLESS_CALL = re.compile(r"(?:cl(?:Release|GetKernel)\w*\s*\(|NDRangeKernel\s*\((?:[^,()]*,)?)\s*\Z")
_CREATION = re.compile(
    r'\s*=\s*(?:clCreateKernel|cl::Kernel)\s*\(\s*(?P<program>[^,;]*),\s*(?P<literal>"(?P<name>\w+)")'
)
_CONSTRUCTED = re.compile(r"\bKernel\s+\w+\s*[({]")
_ASSIGNED = re.compile(r"(\w+)\s*=(?!=)")
_LOOK_BACK = 100


def pass_over(walk: Walk, gap: Span) -> None:
    code = walk.syntax.code(gap.path)[gap.start : gap.end]
    if not walk.flow.state.reachable or not ("#" in code or walk.syntax.has_error(gap)):
        return
    unexplained = len(SETTER.findall(code))
    if not walk.syntax.has_error(gap):  # another branch's declaration makes a variable of its own
        code = _CONSTRUCTED.sub(lambda found: " " * len(found[0]), code)
    for mention in _MENTION.finditer(code):
        before = code[max(0, mention.start() - _LOOK_BACK) : mention.start()]
        index = _INDEX[bool(_IN_C_SETTER.search(before))].match(code, mention.end())
        is_explained = False
        for place in _places(walk, mention):
            held = walk.flow.read(place)
            if isinstance(held, KernelHandle | KernelChoice) and index:
                for kernel in kernels_in(held):
                    walk.recorder.may_set_argument(kernel, int(index[1]))
                is_explained = True
            elif (made := _made(walk, gap, mention)) and (is_empty(held) or kernels_in(held)):
                walk.flow.write(place, joined(held, made))
            elif not (isinstance(held, Handle) and _IN_HARMLESS_CALL.search(before)):
                walk.flow.lose(held)
                if not isinstance(held, Handle) or code[mention.end() :].lstrip().startswith("="):
                    walk.flow.expose(place)
        unexplained -= is_explained
    if unexplained > 0:
        walk.recorder.set_unseen_arguments()


def _made(walk: Walk, gap: Span, mention: re.Match[str]) -> Value:
    """The kernel that `variable = clCreateKernel(program, "name", ...)` would create, under another `#if`."""
    creation = _CREATION.match(walk.unit.text(gap.path), gap.start + mention.end(), gap.end)
    if creation is None or walk.syntax.has_error(gap):
        return None
    name = Text(creation["name"], (Span(gap.path, *creation.span("literal")),))
    programs = [walk.flow.held(place) for place in walk.names.get(creation["program"], ())]
    program = (
        programs[0] if len(programs) == 1 and creation["program"] not in _ASSIGNED.findall(mention.string) else None
    )
    return walk.recorder.kernel(name.literals[0], program, name, presumed=True)


def _places(walk: Walk, mention: re.Match[str]) -> list[Place]:
    """As far along `name.field.field` as anything is known."""
    fields = IDENTIFIER.findall(mention["fields"])
    is_method = mention.string[mention.end() :].lstrip().startswith("(")
    places = []
    for place in list(walk.names.get(mention["name"], ())):
        for field in fields[: len(fields) - is_method]:
            held = walk.flow.held(place)
            place = held.place if isinstance(held, Address) else place
            held = walk.flow.held(place)
            steps = [one for one in held.parts if isinstance(one, Slot)] if isinstance(held, Members) else []
            if step := next((one for one in steps if one.name == field), None):
                place = (*place, step)
            else:
                places += [] if steps else [place]
                break
        else:
            places.append(place)
    return places + [place for field in fields for place in walk.names.get(field, ()) if place not in places]
