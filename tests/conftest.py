import logging

import pytest


@pytest.fixture(autouse=True)
def no_swallowed_exception(caplog):
    """The analysis survives an exception in a rule or a fixer, but no test does, unless it clears the log."""
    yield
    faults = [record for record in caplog.get_records("call") if record.name.startswith("cl_lsp.analysis")]
    assert not [logging.Formatter().format(record) for record in faults if record.exc_info]
