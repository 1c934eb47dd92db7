"""A line over each kernel with its budget, and the command that the line runs."""

from lsprotocol import types

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.report import Budget, KernelReport
from cl_lsp.backends.wording import headline
from cl_lsp.server.features.budgets import figures
from cl_lsp.server.features.budgets.reports import REPORT
from cl_lsp.server.features.speed.compiles import Shown, shown_for
from cl_lsp.server.language_server import Server

SHOW_REPORT = "cl-lsp.showReport"  # takes a URI, a line from 0, and a kernel's name


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens] | None:
        document = server.documents.get(params.text_document.uri)
        answer = await server.scheduler.current(document, REPORT) if document else None
        if not (document and answer):
            return None
        by_place: dict[Span, list[Budget]] = {}
        for report in answer.value.kernels:
            by_place.setdefault(report.kernel.span, []).append(report.tightest)
        lenses = []
        for span in sorted(by_place):
            if span.path == document.path and (place := answer.files.surviving_range(span)):
                budget = min(by_place[span], key=lambda instance: instance.room)
                titles = [_title(budget, len(by_place[span]))]
                titles += filter(None, map(_compiled, shown_for(server, document, budget.kernel, answer.files)))
                arguments = [document.uri, place.start.line, budget.kernel.name]
                commands = (types.Command(title, command=SHOW_REPORT, arguments=arguments) for title in titles)
                lenses += [types.CodeLens(place, command) for command in commands]
        return lenses

    async def show_report(uri: str, line: int, name: str) -> None:
        document = server.documents.get(uri)
        answer = await server.scheduler.current(document, REPORT) if document else None
        named = [report for report in answer.value.kernels if report.kernel.name == name] if answer else []
        here = [report for report in named if answer and answer.files.range(report.kernel.span).start.line == line]
        message = "\n".join(map(_summary, here or named)) or f"There is no kernel '{name}' in an open file."
        server.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))

    def offer_command() -> None:
        if not server.client.has_report_view:  # such a client has the command itself
            server.command(SHOW_REPORT)(show_report)

    server.on_initialize.append(offer_command)


def _title(budget: Budget, instances: int) -> str:
    return _totals(budget) + (f" · largest of {instances} instances" if instances > 1 else "")


def _compiled(shown: Shown) -> str:
    if shown.figures.compiled is None:
        return ""
    words = headline(shown.figures, shown.earlier)
    return f"{shown.figures.device.name}: {f'({words}, out of date)' if shown.is_stale else words}"


def _totals(budget: Budget) -> str:
    arguments = "size unknown" if budget.argument_bytes is None else figures.argument_usage(budget)
    memory = (f"{space.name} {space.usage}" for space in figures.spaces(budget) if space.is_used)
    return " · ".join((arguments, budget.device.name, *memory))


def _summary(report: KernelReport) -> str:
    kernel = report.kernel
    sizes = (f"{figures.argument_name(argument)} {figures.size(argument.layout.size)}" for argument in kernel.arguments)
    return (
        f"kernel '{kernel.name}': {'; '.join(map(_totals, report.budgets))}. Arguments: {', '.join(sizes) or 'none'}."
    )
