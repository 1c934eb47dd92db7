"""What a rename of a kernel changes in the hosts."""

import keyword
import re
from fnmatch import fnmatchcase

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.following import Followed, in_hosts
from cl_lsp.analysis.hosts.python.pyopencl_api import PROGRAM_ATTRIBUTES
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.model.host import Host, KernelObject
from cl_lsp.base.sources import Sources


def renamed_kernel(declaration: Span, name: str, context: FixContext) -> Followed:
    sources = context.analysis.sources
    old = sources.slice(declaration)

    def change(host: Host, objects: set[KernelObject]) -> list[Edit]:
        places = {created.span for created in objects}
        if any(other.span in places and other.name == old for other in set(host.kernels) - objects):
            raise CannotFollowError  # the same string also names another program's kernel
        words = [_word_in(place, old, sources) for place in places]
        is_attribute = any(sources.slice(word._replace(start=word.start - 1)).startswith(".") for word in words)
        if is_attribute and (keyword.iskeyword(name) or name in PROGRAM_ATTRIBUTES):
            raise CannotFollowError
        return [Edit(word, name) for word in words]

    followed, tables = in_hosts(old, declaration, context, change), context.analysis.request.settings.launches
    lost = [table for table in tables if fnmatchcase(old, table.kernel) and not fnmatchcase(name, table.kernel)]
    return followed._replace(left=(*followed.left, *(table.path for table in lost if table.path)))


def _word_in(place: Span, word: str, sources: Sources) -> Span:
    """Returns where a name is written: as a whole string, or as an attribute."""
    found = list(re.finditer(rf"""(?:^|(?<=["'.])){word}(?=["']|$)""", sources.slice(place)))
    if len(found) != 1:
        raise CannotFollowError
    return Span(place.path, place.start + found[0].start(), place.start + found[0].end())
