"""Runs queries in a child process, under a deadline and a memory cap."""

from cl_lsp.worker.process import AnalysisFailure, Runner, Worker, WorkerClosed

__all__ = ["AnalysisFailure", "Runner", "Worker", "WorkerClosed"]
