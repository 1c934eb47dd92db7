"""How a command ends."""

CLEAN = 0
FOUND = 1
COULD_NOT_RUN = 2
INTERRUPTED = 130
BROKEN_PIPE = 141  # what a shell reports for SIGPIPE


class CommandError(Exception):
    """The command cannot go on. Each argument is one line for the user."""
