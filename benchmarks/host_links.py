"""Measure host checking on real projects: the launches that are linked, the findings, and planted faults.

    python -m benchmarks.host_links FOLDER... [--plant N] [--verbose]

Each folder is one project, read with no configuration. Launches are those that cl-lsp sees, and those that a search of
the text finds besides. `--plant N` tries up to N faults of each kind, one at a time and in memory only.
"""

import argparse
import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.host_faults import Fault, faults
from cl_lsp.analysis.model import Finding, Span
from cl_lsp.analysis.model.host import Host, HostLanguage, Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.lexer import code_only
from cl_lsp.base.sources import Sources, read_text
from cl_lsp.project.listing import Listing
from cl_lsp.project.settings import Settings

Tally = Counter[tuple[str, bool]]  # by what is counted, and whether it was linked or found

_CODES = ("set-arg", "layout-mismatch", "pointer-in-struct", "work-group-size")
_C_LAUNCH = re.compile(r"(?:\bclE|[.>]e)nqueue(?:NDRangeKernel|Task)\s*\(\s*(?!cl_command_queue)|\bEnqueueArgs\s*\(")
_PYTHON_LAUNCH = re.compile(
    r"^[^#\n]*\b(?:enqueue_nd_range_kernel|(?:prg|prog\w*|kernels)\.\w+(?=\(\s*[\w.]*queue))", re.M
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--plant", type=int, default=0, metavar="N")
    parser.add_argument("--verbose", action="store_true", help="list each launch that is not linked and each miss")
    options = parser.parse_args()
    total = Tally()
    for folder in options.folders:
        tally = measure(os.path.abspath(folder), options.plant, options.verbose)
        total.update(tally)
        print(f"{folder}: {_figures(tally)}", flush=True)
    print(f"all: {_figures(total)}")


def _figures(tally: Tally) -> str:
    kinds = dict.fromkeys(kind for kind, _ in tally if kind not in ("hosts", "findings"))
    shares = [f"{kind} {tally[kind, True]}/{tally[kind, True] + tally[kind, False]}" for kind in kinds]
    return ", ".join([f"{tally['hosts', True]} hosts", f"{tally['findings', True]} findings", *shares])


def measure(root: str, planted: int, verbose: bool) -> Tally:
    session, settings = Session(), Settings(root=root)
    texts = {path: read_text(path) or "" for path in Listing(root).files}
    index = session.hosts(Request(os.path.join(root, "host.c"), "", settings)).index
    hosts = {path: Request(path, texts[path], settings) for path in index.hosts(Sources())}
    before, tally = {}, Tally({("hosts", True): len(hosts)})
    for path, request in hosts.items():
        before[path], linkage = _checked(session, request)
        for finding in before[path]:
            print(f"  {_place(finding.span, texts)}: {finding.code}: {finding.message}")
        for span, is_linked in _launches(request, linkage):
            tally["launches linked", is_linked] += 1
            if verbose and not is_linked:
                print(f"  {_place(span, texts)}: not linked")
    tally["findings", True] = sum(map(len, before.values()))
    for kind, candidates in faults(texts, list(hosts)).items() if planted else ():
        chosen = sorted(random.Random(0).sample(candidates, min(planted, len(candidates))))
        missed = [fault for fault in chosen if not _is_found(session, fault, hosts, before, texts)]
        tally.update((kind, fault not in missed) for fault in chosen)
        for fault in missed if verbose else ():
            print(f"  {_place(fault.span, texts)}: missed: {kind}")
    return tally


def _checked(session: Session, request: Request) -> tuple[list[Finding], Linkage]:
    analysis = session.analyse(request)
    linkage = analysis.linkage or Linkage(Host(request.path, HostLanguage.C))
    return [finding for finding in analysis.findings if finding.code in _CODES], linkage


def _launches(request: Request, linkage: Linkage) -> Iterator[tuple[Span, bool]]:
    seen = {launch.span for launch in linkage.host.launches}
    linked = {launch.span for launch in linkage.host.launches if launch.kernel in linkage.links}
    yield from ((span, span in linked) for span in sorted(seen))
    is_python = request.path.endswith(".py")
    for match in _PYTHON_LAUNCH.finditer(request.text) if is_python else _C_LAUNCH.finditer(code_only(request.text)):
        written = Span(request.path, *match.span())
        if not any(span.touches(written) for span in seen):
            yield written, False


def _is_found(
    session: Session, fault: Fault, hosts: dict[str, Request], before: dict[str, list[Finding]], texts: dict[str, str]
) -> bool:
    path, start, end = fault.span
    text = texts[path][:start] + fault.text + texts[path][end:]
    for host in fault.hosts:
        request = replace(hosts[host], text=text) if host == path else replace(hosts[host], overlays=((path, text),))
        if {new.message for new in _checked(session, request)[0]} - {old.message for old in before[host]}:
            return True
    return False


def _place(span: Span, texts: dict[str, str]) -> str:
    line = texts.get(span.path, "").count("\n", 0, span.start) + 1
    return f"{os.path.relpath(span.path)}:{line}"


if __name__ == "__main__":
    main()
