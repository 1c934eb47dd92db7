"""How an edit to a host is given up."""


class CannotFollowError(Exception):
    """The host's text cannot be changed with certainty."""
