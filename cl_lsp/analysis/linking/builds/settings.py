"""The settings under which a file is read, once a host's options are added."""

import os
from dataclasses import replace

from cl_lsp.analysis.model.usage import AT_RUN_TIME, FILE_IN_FRONT, IN_PART, NO_STD, PART_OF, TEXT_IN_FRONT, Options
from cl_lsp.base.lexer import macro_name
from cl_lsp.project.settings import Settings


def with_options(settings: Settings, options: Options) -> Settings:
    """Adds a host's options to the settings, where those say nothing else."""
    if not options:
        return settings
    taken = tuple((option, span) for option, span in options if _is_taken(option, settings))
    known = [option for option, _ in taken if not option.endswith(AT_RUN_TIME)]
    defines, folders, standards, includers = (
        [option.removeprefix(flag) for option in known if option.startswith(flag)]
        for flag in ("-D", "-I", "-cl-std=", PART_OF)
    )
    prelude, texts = list[str](), list[tuple[str, str]]()
    for option, span in taken:
        if option.startswith(FILE_IN_FRONT):
            prelude.append(option.removeprefix(FILE_IN_FRONT))
        elif option.startswith(TEXT_IN_FRONT):
            folder, host = os.path.split(span.path)
            prelude.append(os.path.join(folder, f"text {len(texts) + 1} from {host}"))
            texts.append((prelude[-1], option.removeprefix(TEXT_IN_FRONT)))
    return replace(
        settings,
        defines=(*defines, *settings.defines),
        include=(*settings.include, *folders),
        std=standards[-1] if standards else settings.std,
        prelude=settings.prelude or tuple(dict.fromkeys(prelude)),
        host_texts=tuple(texts),
        part_of=includers[0] if includers else None,
        host_options=taken,
        built_without_std=None if settings.std else dict(options).get(NO_STD),
    )


def _is_taken(option: str, settings: Settings) -> bool:
    if option.startswith("-D"):
        return macro_name(option[2:]) not in map(macro_name, settings.defines)
    if option.startswith((FILE_IN_FRONT, TEXT_IN_FRONT)):
        return not settings.prelude
    return option not in (NO_STD, IN_PART) and not (option.startswith("-cl-std=") and settings.std)
