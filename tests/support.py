"""Helpers that analyse source text in this process."""

from dataclasses import replace

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.analysis.session.session import Session
from cl_lsp.devices.device import Device
from cl_lsp.project.settings import Settings
from cl_lsp.worker import checking


def request_for(folder, text, name="kernel.cl", files=None, device=None, **settings):
    """Saves `text` and `files` in `folder`. `device` holds the limits that differ from the portable profile's."""
    for file_name, content in {**(files or {}), name: text}.items():
        (folder / file_name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file_name).write_bytes(content if isinstance(content, bytes) else content.encode())
    defaults = {"devices": (replace(Device(), **(device or {})),), "root": str(folder)}
    return Request(str(folder / name), text, Settings(**{**defaults, **settings}))


def check(folder, text, name="kernel.cl", *, with_fixes=False, **options):
    return checking.check(Session(), request_for(folder, text, name, **options), with_fixes).findings


def measure(folder, text, name="kernel.cl", **options):
    session = Session()
    return session.run(Measure(checking.with_usages(session, request_for(folder, text, name, **options))))


def codes(findings):
    return [finding.code for finding in findings]


def marked(text, span):
    return text[span.start : span.end]
