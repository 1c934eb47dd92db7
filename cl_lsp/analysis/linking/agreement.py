"""Whether the hosts' launches belong to the build that is checked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cl_lsp.analysis.model.usage import AT_RUN_TIME, Usage, Uses


def with_doubts(uses: Uses, usages: Sequence[Usage], configured: Iterable[str]) -> Uses:
    """Marks the launches if a macro can differ between builds, since their sizes may go with another of its values."""
    builds = [
        {_split(option[2:]) for option, _ in options if option.startswith("-D")}
        for usage in usages
        for options in usage.option_sets
    ]
    given = set().union(*builds)
    values = dict(given) | dict(map(_split, configured))
    is_sure = all(build == given for build in builds) and all(
        value == values[name] and not value.endswith(AT_RUN_TIME) for name, value in given
    )
    if is_sure:
        return uses
    return {
        name: tuple(replace(use, launch=replace(use.launch, may_be_of_other_build=True)) for use in found)
        for name, found in uses.items()
    }


def _split(define: str) -> tuple[str, str]:
    name, has_value, value = define.partition("=")
    return name, value if has_value else "1"
