"""Queries that go wrong in each way that libclang can. The worker imports them, and their handlers, from here."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.analysis.queries.checks import Checked
from cl_lsp.analysis.session.session import handles


@dataclass
class Call(Query):
    function: Callable
    request: Request | None = None


@handles(Call)
def call(query, session):
    return query.function(query.request) if query.request else query.function()


def modules():
    return set(sys.modules)


def spin():
    while True:
        pass


def compute_briefly():
    end = time.process_time() + 0.3
    while time.process_time() < end:
        pass
    return "done"


def sleep():
    time.sleep(600)


def hoard():
    held = b"x" * (300 << 20)
    time.sleep(600)
    return held


def fail():
    raise KeyError("lost")


def chatter():
    os.write(1, b"stray output")
    return os.read(0, 10)


def crash_unless_portable(request):
    return Checked(()) if request.portable else os.abort()


def crash(request):
    os.abort()
