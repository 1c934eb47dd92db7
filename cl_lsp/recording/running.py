"""Running a program with the spy attached."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

_SPY_SOURCES = Path(__file__).parent / "spy"


class CannotRecord(Exception):
    """Its text gives the reason and the remedy."""


def build_spy(folder: Path) -> Path:
    """Compiles the library that watches OpenCL calls. It ships as source, so that one package serves every machine."""
    if sys.platform != "linux":
        raise CannotRecord("recording works on Linux only")
    compiler = os.environ.get("CC") or "cc"
    library = folder / "spy.so"
    flags = ["-O1", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread"]
    command = [*shlex.split(compiler), *flags, *map(str, _SPY_SOURCES.glob("*.c")), "-o", str(library), "-ldl"]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    except OSError:
        raise CannotRecord(f"recording needs a C compiler; '{compiler}' is missing. Install one, or set CC.") from None
    except subprocess.CalledProcessError as error:
        raise CannotRecord(f"'{compiler}' could not build the recorder: {error.stderr.strip()}") from None
    if set(str(library)) & set(" :"):
        raise CannotRecord(f"no library can be preloaded from '{folder}'. Set TMPDIR to a path with no space or colon.")
    return library


def run_watched(command: list[str], spy: Path, journal: Path) -> int:
    """Runs the command on this terminal, and returns its status as a shell would."""
    environment = {
        **os.environ,
        "CL_LSP_JOURNAL": str(journal),
        "LD_PRELOAD": _with(spy, "LD_PRELOAD"),
        "OPENCL_LAYERS": _with(spy, "OPENCL_LAYERS"),
        "PYOPENCL_NO_CACHE": "1",  # its cache hands the driver binaries, in place of sources
        "ASAN_OPTIONS": f"verify_asan_link_order=0:{os.environ.get('ASAN_OPTIONS', '')}",
    }
    try:
        program = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        raise CannotRecord(f"'{command[0]}' could not be run: {error.strerror}") from None
    # The program decides when it ends, and what it did until then is still saved. A terminal signals both of us.
    for from_terminal in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(from_terminal, signal.SIG_IGN)
    for sent in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(sent, lambda number, _: program.send_signal(number))
    status = program.wait()
    return 128 - status if status < 0 else status


def _with(spy: Path, variable: str) -> str:
    return ":".join(filter(None, (str(spy), os.environ.get(variable))))
