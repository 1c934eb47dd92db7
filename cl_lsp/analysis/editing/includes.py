"""Where a file's includes lead."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from cl_lsp.analysis.editing.code import SourceCode
from cl_lsp.analysis.editing.index import IncludeLink
from cl_lsp.base.sources import stamp

_FILE_NAME = re.compile(r"""[ \t]*(?:"([^"\r\n]+)"|<([^>\r\n]+)>)""")


def includes(path: str, code: SourceCode, folders: Sequence[str], followed: Mapping[int, str]) -> Iterator[IncludeLink]:
    """`followed` is the compiler's answer, by where a directive starts. Any other is looked for in `folders`."""
    for directive in code.directives:
        if directive.name != "include":
            continue
        target = followed.get(directive.start)
        if name := _FILE_NAME.match(code.text, directive.argument):
            written = name.span(1 if name[1] else 2)
            places = (os.path.join(folder, name[1] or name[2]) for folder in (os.path.dirname(path), *folders))
            target = target or next(filter(stamp, map(os.path.normpath, places)), None)
        else:  # a macro gives the name
            rest = code.masked[directive.argument : directive.end]
            written = directive.end - len(rest.lstrip()), directive.argument + len(rest.rstrip())
        if target:
            yield IncludeLink(written, target)
