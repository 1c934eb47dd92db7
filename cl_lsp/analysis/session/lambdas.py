"""One SYCL lambda can make many kernels, most of them in a library. Its faults are told once, at the user's line."""

from dataclasses import replace

from cl_lsp.analysis.model import Finding, Kernel, Related, Severity

KernelFindings = list[tuple[Kernel, list[Finding]]]


def at_users_lines(found: KernelFindings, of_parts: list[list[list[Finding]]], path: str) -> KernelFindings:
    """`of_parts` holds, for each kernel, the findings of each of its parts. `path` is the checked file."""
    worst: dict[object, tuple[int, list[Finding]]] = {}
    for index, ((kernel, own), parts) in enumerate(zip(found, of_parts, strict=True)):
        faults: dict[object, list[Finding]] = {}
        for finding in (*own, *_new_in_parts(kernel, own, parts)):
            fault = kernel.span, kernel.called_at, finding.span, finding.code, finding.subject
            faults.setdefault(fault, []).append(_tied_to(finding, kernel, path))
        for key, findings in faults.items():
            if key not in worst or _gravity(findings[0]) > _gravity(worst[key][1][0]):
                worst[key] = index, findings
    kept: KernelFindings = [(kernel, []) for kernel, _ in found]
    for index, findings in worst.values():
        kept[index][1].extend(findings)
    return kept


def _new_in_parts(kernel: Kernel, own: list[Finding], of_parts: list[list[Finding]]) -> list[Finding]:
    """A part has the kernel's arguments and launches, and may call its code, so it repeats some of its findings."""
    codes, places = {finding.code for finding in own}, {(finding.code, finding.span) for finding in own}
    new = []
    for part, findings in zip(kernel.parts, of_parts, strict=True):
        holders = (argument for argument in part.arguments if argument.layout.is_record or kernel.behind_pointer)
        shared = {part.span, *(argument.span for argument in holders)}
        for finding in findings:
            if (finding.code, finding.span) not in places and not (finding.code in codes and finding.span in shared):
                new.append(finding)
    return new


def _tied_to(finding: Finding, kernel: Kernel, path: str) -> Finding:
    """Gives a finding in a header a place in the checked file, to which it will be moved."""
    if any(span.path == path for span in (finding.span, *(related.span for related in finding.related))):
        return finding
    if kernel.span.path == path:
        return replace(finding, related=(*finding.related, Related(kernel.span, f"kernel '{kernel.name}'")))
    if kernel.called_at:
        return replace(finding, related=(*finding.related, Related(kernel.called_at, "this call leads to the kernel")))
    return finding


def _gravity(finding: Finding) -> tuple[int, int]:
    amounts = (shortfall.counted or 0 for shortfall in finding.shortfalls)
    return -list(Severity).index(finding.severity), max(amounts, default=0)
