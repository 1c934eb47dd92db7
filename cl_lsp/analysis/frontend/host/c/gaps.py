"""Code that an `#if` or an error has kept out of the tree. It may change any variable that it names."""

import re

from cl_lsp.analysis.frontend.host.c.walk import Walk
from cl_lsp.analysis.frontend.host.values import Address, Handle, KernelHandle, Members, Place, Slot
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.text.masking import IDENTIFIER

_MENTION = re.compile(r"(?P<name>(?!\d)\w+)(?P<fields>(?:\s*(?:\.|->)\s*(?!setArg\b)\w+)*)")
_SETTER = re.compile(r"setArg|clSetKernelArg")
_IN_C_SETTER = re.compile(r"clSetKernelArg\w*\s*\(\s*\Z")
_INDEX = {True: re.compile(r"\s*,\s*(\d+)\s*,"), False: re.compile(r"\s*\.\s*setArg\s*\(\s*(\d+)\s*,")}
_IN_HARMLESS_CALL = re.compile(r"(?:cl(?:Release|GetKernel)\w*\s*\(|NDRangeKernel\s*\((?:[^,()]*,)?)\s*\Z")
_LOOK_BACK = 100


def pass_over(walk: Walk, gap: Span) -> None:
    code = walk.syntax.code(gap.path)[gap.start : gap.end]
    if not walk.flow.state.reachable or not ("#" in code or walk.syntax.has_error(gap)):
        return
    unexplained = len(_SETTER.findall(code))
    for mention in _MENTION.finditer(code):
        before = code[max(0, mention.start() - _LOOK_BACK) : mention.start()]
        index = _INDEX[bool(_IN_C_SETTER.search(before))].match(code, mention.end())
        is_explained = False
        for place in _places(walk, mention):
            held = walk.flow.read(place)
            if isinstance(held, KernelHandle) and index:
                walk.recorder.may_set_argument(held, int(index[1]))
                is_explained = True
            elif not (isinstance(held, Handle) and _IN_HARMLESS_CALL.search(before)):
                walk.flow.lose(held)
                if not isinstance(held, Handle) or code[mention.end() :].lstrip().startswith("="):
                    walk.flow.expose(place)
        unexplained -= is_explained
    if unexplained > 0:
        walk.recorder.set_unseen_arguments()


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
