from cl_lsp.analysis.session.session import Session
from cl_lsp.worker import checking
from tests.support import request_for


def check(folder, text, *, with_fixes=False):
    """Releases the file afterwards, which lets the next test reuse the precompiled declarations."""
    session, request = Session(), request_for(folder, text, "a.cpp")
    findings = checking.check(session, request, with_fixes).findings
    session.release(request.path)
    return findings
