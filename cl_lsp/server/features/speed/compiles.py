"""Running the vendors' compilers in a pause of the typing, one at a time, and keeping each kernel's last figures."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from cl_lsp.analysis.model import Kernel
from cl_lsp.analysis.model.compiled import KernelFigures
from cl_lsp.analysis.queries.checks import Checked
from cl_lsp.analysis.queries.speed import PlanCompiles
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.tasks import Outcome, Result, Run, Task, run_or_none
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files
from cl_lsp.worker import compilers

_PAUSE = 0.5  # seconds, on top of the scheduler's own: a compile is too dear to start between two words
_one_at_a_time = asyncio.Lock()


class Shown(NamedTuple):
    figures: KernelFigures
    earlier: KernelFigures | None  # of the text before the last edit that changed what was compiled
    is_stale: bool  # the text has changed since


@dataclass(frozen=True, slots=True)
class Compiles:
    checked: Checked
    shown: dict[tuple[str, int, str], Shown]  # by a kernel's name, its rank among those of that name, and the device


def register(server: Server) -> None:
    def offer_registers(document: Document) -> None:
        result = server.scheduler.last(document, COMPILES)
        registers = compilers.registers_for_fixes(result.request, result.value.checked.compiled) if result else ()
        if registers != document.registers:
            document.registers = registers
            server.scheduler.recheck(document)

    server.scheduler.add(COMPILES, offer_registers)


def shown_for(server: Server, document: Document, kernel: Kernel, files: Files) -> list[Shown]:
    """Returns a kernel's figures on each device. `files` are the texts that the kernel's spans refer to."""
    result = server.scheduler.last(document, COMPILES)
    if result is None:
        return []
    named = [shown for shown in result.value.shown.values() if shown.figures.kernel.name == kernel.name]
    if len({key[1] for key in result.value.shown if key[0] == kernel.name}) > 1:
        place = files.range(kernel.span)
        named = [shown for shown in named if result.files.range(shown.figures.kernel.span) == place]
    is_old = not server.scheduler.is_current(document, COMPILES)
    by_device = {shown.figures.device.id: shown._replace(is_stale=shown.is_stale or is_old) for shown in named}
    return list(by_device.values())


async def _compile(run: Run[Compiles]) -> Compiles | None:
    from cl_lsp.backends.process import Abandoned

    previous = run.previous
    await asyncio.sleep(_PAUSE if previous else 0)
    jobs = await run.on(run.lanes.background, partial(run_or_none, query=PlanCompiles(run.request)), priority=2)
    if jobs is None:
        return None
    async with _one_at_a_time:
        task = asyncio.current_task()
        assert task
        try:
            checked = await asyncio.to_thread(
                compilers.run_jobs,
                jobs,
                run.request,
                lambda: run.is_stale or task.done(),
                notes_missing_compilers=False,
            )
        except Abandoned:
            return None
    is_edit = previous is not None and previous.request.text != run.request.text
    return Compiles(
        checked, _beside_earlier(checked.compiled, previous.value.shown if previous else {}, is_edit=is_edit)
    )


def _beside_earlier(
    figures: tuple[KernelFigures, ...], earlier: dict[tuple[str, int, str], Shown], *, is_edit: bool
) -> dict[tuple[str, int, str], Shown]:
    shown: dict[tuple[str, int, str], Shown] = {}
    ranks: dict[tuple[str, str], int] = {}
    for entry in figures:
        name, device = entry.kernel.name, entry.device.id
        ranks[name, device] = rank = ranks.get((name, device), -1) + 1
        before = earlier.get((name, rank, device))
        if before and before.figures.compiled and not (entry.compiled or entry.failure):  # half-typed
            shown[name, rank, device] = Shown(replace(before.figures, kernel=entry.kernel), before.earlier, True)
        else:
            shown[name, rank, device] = Shown(entry, before and (before.figures if is_edit else before.earlier), False)
    return shown


def _applies(_document: Document, check: Result[Outcome]) -> bool:
    has_kernels = check.value.is_readable and bool(check.value.checked.slow_rules)
    return has_kernels and check.request.settings.has_real_device and compilers.is_on_in_editor()


COMPILES = Task(_compile, _applies)
