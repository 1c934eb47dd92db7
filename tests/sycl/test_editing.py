"""Whatever is kept between edits must never show."""

import os
import random
from dataclasses import replace

import pytest

from cl_lsp.analysis.frontend.sycl import compilation, include_graph, recipe
from cl_lsp.analysis.session import Session
from tests.support import request_for

HEADER = (
    "#pragma once\n#define COUNT 4\nstruct Data { float values[COUNT]; };\ninline int twice(int x) { return 2 * x; }\n"
)
MAIN = """#include <sycl/sycl.hpp>
#include "data.h"
template <class T> void run(sycl::queue &q, T *out, Data data) {
  short step = 1;
  q.submit([&](auto &h) { h.parallel_for(8, [=](auto i) { out[i] = data.values[0] + twice(step); }); });
}
int main() { sycl::queue q; long extra = 0; run<int>(q, nullptr, {}); q.single_task([=] { (void)twice(extra); }); }
"""
EDITS = [
    ("COUNT 4", "COUNT 9"),
    ("float values", "char  values"),
    ("2 * x", "twice(x)"),
    ("short step", "Absent step"),
    ("twice(step)", "twice(step"),
    ("twice(extra)", "1"),
    ("run<int>", "run<double>"),
    ('#include "data.h"', "/* é */"),
]


def toggled(text, old, new):
    return text.replace(old, new) if old in text else text.replace(new, old)


def result(session, request):
    analysis = session.analyse(request)
    return [part.context.unit for part in analysis.parts], analysis.findings


def fresh(request, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(compilation, "_spare", {})
        patch.setattr(include_graph, "_graphs", {})
        return result(Session(), request)


@pytest.mark.parametrize(("header_limit", "steps"), [(10**6, 8), (0, 2)], ids=["small headers", "large headers"])
def test_edits_give_what_a_fresh_analysis_gives(tmp_path, session, monkeypatch, header_limit, steps):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", header_limit)
    chance = random.Random(7)
    main, header = MAIN, HEADER
    result(session, request_for(tmp_path, main, "main.cpp", files={"data.h": header}))
    for old, new in [EDITS[0], *chance.sample(EDITS[1:], steps - 1)]:
        main, header = toggled(main, old, new), toggled(header, old, new)
        request = request_for(tmp_path, main, "main.cpp", files={"data.h": header})
        assert result(session, request) == fresh(request, monkeypatch)


def test_an_unsaved_header_and_a_new_one_are_seen(tmp_path, session):
    def size(request):
        return session.analyse(request).parts[0].context.unit.kernels[0].closure.size

    request = request_for(tmp_path, MAIN, "main.cpp")
    assert size(request) is None
    (tmp_path / "data.h").write_text(HEADER)
    os.utime(tmp_path, ns=(0, 0))  # a coarse clock could otherwise hide the change
    assert size(request) == 32
    assert size(replace(request, overlays=((str(tmp_path / "data.h"), HEADER.replace("T 4", "T 8")),))) == 48
    assert size(request) == 32


def test_an_unchanged_file_gives_the_same_unit(tmp_path, session):
    request = request_for(tmp_path, MAIN, "main.cpp", files={"data.h": HEADER})
    assert session.analyse(request).parts[0].context.unit is session.analyse(request).parts[0].context.unit
