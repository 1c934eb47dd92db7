import pytest

from cl_lsp.worker import Worker


@pytest.fixture
def worker(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))  # for the queries in troubles.py
    with Worker() as started:
        yield started
