"""The commands and their flags. Each command is the module of its name, with a `run(options)`."""

from argparse import REMAINDER, SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace

from cl_lsp import __version__


def parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        prog="cl-lsp",
        description="Checks OpenCL and SYCL kernels against device limits. With no command, runs the language server.",
        epilog="Exit status: 0 if all is well, 1 if check found an error, 2 if the command could not run.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"cl-lsp {__version__}")
    _add_server_flags(parser)
    _add_log_flag(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    built = {}
    for name, summary, add_flags in (
        ("serve", "run the language server on stdio", _add_server_flags),
        ("check", "list the findings in files and folders", _add_check_flags),
        ("report", "show each kernel's arguments and memory against the limits", _add_report_flags),
        ("devices", "list, show, import or detect device profiles", _add_devices_flags),
        ("explain", "show a rule's page, or list the rules", _add_explain_flags),
        ("doctor", "show how a file is read, and where each setting came from", _add_doctor_flags),
        ("init", "draft a cl-lsp.toml from what the project in this folder shows", _add_jobs_flag),
        ("record", "run a program, and save how it builds and launches its kernels", _add_record_flags),
    ):
        built[name] = commands.add_parser(
            name, help=summary, description=f"{summary}.".capitalize(), allow_abbrev=False
        )
        add_flags(built[name])
        _add_log_flag(built[name])
    if arguments and arguments[0] in ("check", "report"):  # paths may stand on both sides of a flag
        return built[arguments[0]].parse_intermixed_args(arguments[1:], Namespace(command=arguments[0]))
    return parser.parse_args(arguments)


def _add_server_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    parser.add_argument("--clientProcessId", help=SUPPRESS)
    _add_libclang_flag(parser)


def _add_check_flags(parser: ArgumentParser) -> None:
    _add_paths(parser, ("text", "json", "sarif", "github"))
    parser.add_argument(
        "--strict", action="store_true", help="exit with 1 on a warning too, and if anything was not checked"
    )
    parser.add_argument("--show-fixes", action="store_true", help="list each finding's fixes in the text format")
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes")
    parser.add_argument("--diff", action="store_true", help="print what --fix would change, and change nothing")
    parser.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="with --fix or --diff, also the fixes that change behaviour or an interface",
    )
    _add_settings_flags(parser)


def _add_report_flags(parser: ArgumentParser) -> None:
    _add_paths(parser, ("text", "json"))
    _add_settings_flags(parser)


def _add_devices_flags(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    listing = actions.add_parser("list", help="list the profiles (the default)")
    show = actions.add_parser("show", help="show a profile's values and their sources")
    show.add_argument("id", metavar="ID")
    from_dump = actions.add_parser("import", help="make profiles from the output of clinfo, clinfo --raw or --json")
    from_dump.add_argument("file", metavar="FILE", help="the saved output, or - for standard input")
    from_dump.add_argument("--id", help="the profile's id, where the file holds one device")
    detect = actions.add_parser("detect", help="make profiles from the installed OpenCL drivers")
    for action in (from_dump, detect):
        action.add_argument("--no-save", action="store_true", help="only print the profiles")
    for action in (listing, show, from_dump, detect):
        _add_log_flag(action)


def _add_explain_flags(parser: ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", nargs="?", help="such as argument-size")


def _add_doctor_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    _add_settings_flags(parser)


def _add_record_flags(parser: ArgumentParser) -> None:
    parser.add_argument("program", metavar="-- COMMAND", nargs=REMAINDER, help="the program and its arguments")


def _add_paths(parser: ArgumentParser, formats: tuple[str, ...]) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="files or folders (default: the working directory)")
    parser.add_argument("--format", choices=formats, default="text")
    parser.add_argument("--force-exclude", action="store_true", help="apply `exclude` to files named here too")
    parser.add_argument(
        "--compile", action="store_true", help="also ask the vendors' compilers for registers and spills"
    )
    _add_jobs_flag(parser)


def _add_jobs_flag(parser: ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", type=_positive, metavar="N", help="files at a time (default: one a core)")


def _add_settings_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings, which override the configuration")
    group.add_argument("--device", dest="devices", action="append", metavar="ID", help="a target; repeatable")
    group.add_argument("-D", dest="defines", action="append", metavar="NAME[=VALUE]", help="define a macro")
    group.add_argument("-I", dest="include", action="append", metavar="FOLDER", help="search a folder for headers")
    group.add_argument("--std", metavar="VERSION", help="CL1.0 to CL3.1, CLC++1.0 or CLC++2021")
    group.add_argument(
        "--language", choices=("opencl", "sycl", "c", "python"), help="for named files whose extension does not tell"
    )
    _add_libclang_flag(parser)


def _add_libclang_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--libclang", metavar="FILE", default=SUPPRESS, help="use this libclang, not the bundled one")


def _add_log_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--log", metavar="FILE", default=SUPPRESS, help="append faults, with tracebacks, to this file")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)
