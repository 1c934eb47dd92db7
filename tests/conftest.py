import logging
import os

import pytest

os.environ["CL_LSP_COMPILE"] = "off"  # whichever compilers this machine has, a server runs one only where a test asks


@pytest.fixture(autouse=True)
def no_swallowed_exception(caplog):
    """The analysis survives an exception in a rule or a fixer, but no test does, unless it clears the log."""
    yield
    faults = [record for record in caplog.get_records("call") if record.name.startswith("cl_lsp.analysis")]
    assert not [logging.Formatter().format(record) for record in faults if record.exc_info]
