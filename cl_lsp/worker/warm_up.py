"""Work that a new worker does before it is needed, so that the first file does not pay for it."""

import contextlib
import os
from collections.abc import Callable

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Check
from cl_lsp.analysis.rules import all_rules
from cl_lsp.analysis.session.session import Session
from cl_lsp.project.settings import Settings

_SAMPLE = """
typedef struct { float4 scale; int count; } Options;
float twice(float x) { return 2 * x; }
kernel void sample(global float *out, Options options) {
    int unused;
    for (int i = get_global_id(0); i < options.count; i++) out[i] = twice(options.scale.x);
}
"""


def warm_up(while_idle: Callable[[], bool]) -> None:
    for step in (all_rules, _analyse_sample):
        if while_idle():
            with contextlib.suppress(Exception):  # the query that meets the same fault will report it
                step()


def _analyse_sample() -> None:
    """Imports the OpenCL reader, compiles its patterns and pages libclang in."""
    path = os.path.join(os.path.dirname(__file__), "sample", "sample.cl")
    session = Session()
    session.run(Check(Request(path, _SAMPLE, Settings())))
    session.release(path)
