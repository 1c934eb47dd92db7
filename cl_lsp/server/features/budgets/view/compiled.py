"""A compiler's figures for the budget view."""

from cl_lsp.backends.wording import headline, sentences
from cl_lsp.server.features.budgets.view.parts import Json
from cl_lsp.server.features.speed.compiles import Shown


def compiled_entry(shown: Shown) -> Json:
    figures = shown.figures
    compiled, occupancy = figures.compiled, figures.occupancy
    entry: Json = {
        "device": figures.device.id,
        "deviceName": figures.device.name,
        "summary": headline(figures, shown.earlier),
        "notes": sentences(figures),
        "stale": shown.is_stale and compiled is not None,
        "plot": None,
    }
    if compiled and occupancy:
        entry["plot"] = {
            "steps": [
                {"registers": count, "occupancy": waves / occupancy.most_waves} for count, waves in occupancy.curve
            ],
            "registers": compiled.registers,
            "occupancy": occupancy.share,
            "range": [waves / occupancy.most_waves for waves in occupancy.range],
        }
    return entry
