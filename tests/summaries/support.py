"""Checks on small kernels, many to a test file."""

import pathlib
import tempfile
from functools import cache

from cl_lsp.analysis.session.session import Session
from cl_lsp.worker import checking
from tests import support


def check(folder, text, **options):
    """The findings on OpenCL source, less those on the variables that a shared fixture leaves unused."""
    return [found for found in support.check(folder, text, **options) if "unused variable" not in found.message]


def sycl_analysis(text, **options):
    """One session reads all the SYCL sources as edits of one file, which saves parsing the headers each time."""
    session, folder = _workplace()
    analysis = session.analyse(support.request_for(pathlib.Path(folder.name), text, "main.cpp", **options))
    assert any(part.context.unit.kernels for part in analysis.parts)
    return analysis


def check_sycl(text, **options):
    return list(checking.check(_workplace()[0], sycl_analysis(text, **options).request).findings)


@cache
def _workplace():
    return Session(), tempfile.TemporaryDirectory()
