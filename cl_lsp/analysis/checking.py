"""Running the rules on one unit, and again on only what an edit can have changed."""

from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel
from cl_lsp.analysis.model.shifting import shifted
from cl_lsp.analysis.rules import all_rules
from cl_lsp.analysis.rules.rule import Context, Rule


class Checker:
    """Follows the units of one reader."""

    def __init__(self) -> None:
        self._by_function: dict[str, list[Finding]] = {}

    def check(self, context: Context, *, same_conditions: bool) -> list[Finding]:
        """`same_conditions` says that settings and hosts are as they were at the last call."""
        unit = context.unit
        levels = dict(context.settings.rules)
        rules = [rule for rule in all_rules().values() if levels.get(rule.code, rule.enabled)]
        if same_conditions and (change := unit.change):
            self._by_function = {
                key: [shifted(finding, change.replaced, change.delta) for finding in findings]
                for key, findings in self._by_function.items()
                if key not in change.callers
            }
            kernels, functions = change.kernels, [unit.functions[key] for key in sorted(change.callers)]
        else:
            self._by_function = {}
            kernels, functions = tuple(unit.kernels), list(unit.functions.values())
        for kernel in kernels:
            self._keep(kernel.function, _kernel_findings(kernel, rules, context))
        for function in functions:
            if function.span.path == unit.path:
                self._keep(function.key, _function_findings(function, rules, context))
        kept = [finding for key in sorted(self._by_function) for finding in self._by_function[key]]
        return [*unit.findings, *kept, *(finding for rule in rules if rule.unit for finding in rule.unit(context))]

    def _keep(self, key: str, findings: list[Finding]) -> None:
        if findings:
            self._by_function.setdefault(key, []).extend(findings)


def _kernel_findings(kernel: Kernel, rules: list[Rule], context: Context) -> list[Finding]:
    return [finding for rule in rules if rule.kernel for finding in rule.kernel(kernel, context)]


def _function_findings(function: FunctionSummary, rules: list[Rule], context: Context) -> list[Finding]:
    return [finding for rule in rules if rule.function for finding in rule.function(function, context)]
