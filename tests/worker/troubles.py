"""Queries that go wrong in each way that libclang can. The worker imports them from here."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Checked


class Pid:
    def run(self, session):
        return os.getpid()


class Modules:
    def run(self, session):
        return set(sys.modules)


class Crash:
    def run(self, session):
        os.abort()


class Spin:
    def run(self, session):
        while True:
            pass


class Sleep:
    def run(self, session):
        time.sleep(600)


class Delegate:
    def run(self, session):
        busy = "import time\nend = time.monotonic() + 2\nwhile time.monotonic() < end: pass"
        return subprocess.run([sys.executable, "-S", "-c", busy], check=False).returncode


class Hoard:
    def run(self, session):
        held = b"x" * (300 << 20)
        time.sleep(600)
        return held


class Raise:
    def run(self, session):
        raise KeyError("lost")


class Chatter:
    def run(self, session):
        os.write(1, b"stray output")
        return os.read(0, 10)


@dataclass
class CrashUnlessPortable:
    request: Request

    def run(self, session):
        return Checked(()) if self.request.portable else os.abort()


@dataclass
class AlwaysCrash:
    request: Request

    def run(self, session):
        os.abort()
