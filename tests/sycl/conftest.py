import pytest

from cl_lsp.analysis.session.session import Session
from tests.support import request_for

OPENING = "#include <sycl/sycl.hpp>\nusing namespace sycl;\n"


@pytest.fixture
def session():
    """Releasing its files lets the next test reuse the precompiled declarations."""
    opened = []

    class Recording(Session):
        def analyse(self, request):
            opened.append(request.path)
            return super().analyse(request)

    recording = Recording()
    yield recording
    for path in opened:
        recording.release(path)


@pytest.fixture
def read(tmp_path, session):
    """Gives the SYCL unit of a source, or None. `opening` goes in front of it."""

    def read_unit(text, name="main.cpp", opening=OPENING, **options):
        parts = session.analyse(request_for(tmp_path, opening + text, name, **options)).parts
        return next((part.context.unit for part in parts if part.context.unit.language == "sycl"), None)

    return read_unit


@pytest.fixture
def kernel(read):
    """Gives the one kernel of a function body that has a queue `q` and an `int *out`."""

    def read_kernel(body, before="", **options):
        (found,) = read(f"{before}\nvoid run(queue &q, int *out) {{\n{body}\n}}\n", **options).kernels
        return found

    return read_kernel


@pytest.fixture
def text_at():
    def slice_of(span):
        with open(span.path, encoding="utf-8", newline="") as file:
            return file.read()[span.start : span.end]

    return slice_of
