"""From the usages of a kernel file to the builds that are checked, each with its own launches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.model.usage import AT_RUN_TIME, CODE_OPTIONS, IN_PART, NO_STD, Options, Usage, Use, Uses
from cl_lsp.base.lexer import macro_name

MAX_VARIANTS = 16  # each is parsed at every edit


class Variant(NamedTuple):
    """One way in which a kernel file is built."""

    options: Options
    uses: Uses
    own_options: Options = ()  # those that tell it from the file's other builds


def variants(usages: Sequence[Usage], configured: Iterable[str], is_tested: Callable[[str], bool]) -> list[Variant]:
    """Returns the builds that differ for the file, the closest host's first.

    `configured` are the project's own defines, which win. `is_tested` says whether the file can see a macro.
    """
    fixed = dict(map(_split, configured))
    sets = list(dict.fromkeys(options for usage in usages for options in usage.option_sets)) or [()]
    keys = {options: _key(options, fixed, is_tested) if len(sets) > 1 else frozenset() for options in sets}
    groups: dict[frozenset[str], list[Options]] = {}
    for options in sets:
        groups.setdefault(_fullest(options, keys), []).append(options)
    shared = frozenset.intersection(*groups)
    guessed = tuple(option for usage in usages for option in usage.guessed)
    is_all_read = not any(usage.gap for usage in usages)
    found = []
    for key, members in groups.items():
        options = next(options for options in (*members, *sets) if keys[options] == key)
        if not (is_all_read and all(NO_STD in dict(member) for member in members)):
            options = tuple(option for option in options if option[0] != NO_STD)
        own = tuple(option for option in options if option[0] in key - shared)
        found.append(Variant((*options, *guessed), _uses(usages, members, key, keys, fixed), own))
    return found


def _key(options: Options, fixed: dict[str, str], is_tested: Callable[[str], bool]) -> frozenset[str]:
    """Returns the options that can change how the file is read."""

    def matters(option: str) -> bool:
        if option.startswith("-D"):
            return (name := macro_name(option[2:])) not in fixed and is_tested(name)
        return option not in (NO_STD, IN_PART, *CODE_OPTIONS)

    return frozenset(option for option, _ in options if matters(option))


def _fullest(options: Options, keys: dict[Options, frozenset[str]]) -> frozenset[str]:
    """A build that was only seen in part is taken for one of which more was seen."""
    if IN_PART not in dict(options):
        return keys[options]
    open_ = {option for option in keys[options] if option.endswith(AT_RUN_TIME)}
    fitting = (key for key in keys.values() if key >= keys[options] - open_ and _names(key) >= _names(open_))
    return max(fitting, key=lambda key: (sum(not option.endswith(AT_RUN_TIME) for option in key), len(key)))


def _names(options: Iterable[str]) -> set[str]:
    return {option.partition("=")[0] for option in options}


def _uses(
    usages: Sequence[Usage],
    members: list[Options],
    key: frozenset[str],
    keys: dict[Options, frozenset[str]],
    fixed: dict[str, str],
) -> Uses:
    """Marks a launch if its sizes may go with other values of the macros than those that are checked."""
    uses: dict[str, tuple[Use, ...]] = {}
    for usage in usages:
        # A record shows which launch went with which build.
        sets = [options for options in usage.option_sets if options in members or not usage.recorded]
        is_sure = all(keys[options] == key and _is_known(options, fixed) for options in sets)
        is_sure &= not any(option.endswith(AT_RUN_TIME) for other in usages for option, _ in other.guessed)
        for name, found in usage.uses.items():
            own = (use for use in found if use.build is None or use.build in members)
            marked = (replace(use, launch=replace(use.launch, may_be_of_other_build=not is_sure)) for use in own)
            uses[name] = (*uses.get(name, ()), *marked)
    return uses


def _is_known(options: Options, fixed: dict[str, str]) -> bool:
    defines = (_split(option[2:]) for option, _ in options if option.startswith("-D"))
    return all(value == fixed.get(name, value) and value != AT_RUN_TIME for name, value in defines)


def _split(define: str) -> tuple[str, str]:
    name, has_value, value = define.partition("=")
    return name, value if has_value else "1"
