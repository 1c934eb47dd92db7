"""Runs of one kernel, under one budget of steps."""

from dataclasses import replace

from cl_lsp.analysis.proofs.running.control import Subject
from cl_lsp.analysis.proofs.running.interpreter import run_group
from cl_lsp.analysis.proofs.scenario import Run, Scenario

# A step is one node of the IR, or a few lanes' share of one: about two microseconds.
KERNEL_STEPS = 1_000_000  # past these, no further run starts
RUN_STEPS = 500_000  # past these, a run stops


class Runner:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.spent = 0
        self._runs: dict[Scenario, Run] = {}

    @property
    def has_steps(self) -> bool:
        return self.spent < KERNEL_STEPS

    def run(self, scenario: Scenario) -> Run:
        if scenario not in self._runs:
            run = run_group(self.subject, scenario, RUN_STEPS)
            self.spent += run.steps
            if not (run.is_finished or run.is_exhausted or run.is_implausible or run.unread):
                return run  # its watcher has stopped it, and would not do so again
            self._runs[scenario] = run
        return self._runs[scenario]

    def with_both_data(self, scenario: Scenario) -> list[Run]:
        """Runs a scenario, and again with other data if that could take it down other paths."""
        first = self.run(scenario)
        if not (first.met_data and first.is_partial and first.is_finished and self.has_steps):
            return [first]
        return [first, self.run(replace(scenario, data=1 - scenario.data))]
