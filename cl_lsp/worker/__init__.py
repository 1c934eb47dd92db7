"""Runs analysis in a child process, under a deadline and a memory cap."""

from cl_lsp.worker.process import AnalysisFailure, Worker, WorkerClosed

__all__ = ["AnalysisFailure", "Worker", "WorkerClosed"]
