"""What can be asked of a session, and what it answers.

A query is plain data, so that it can be sent to another process. Its handler is in the module of the same name in
`session/handlers/`.
"""

from typing import ClassVar, Generic, TypeVar

Result_co = TypeVar("Result_co", covariant=True)


class Query(Generic[Result_co]):
    """The type argument is that of the answer."""

    __slots__ = ()
    reads_hosts: ClassVar[bool] = False  # it may parse other files' C++, and so needs more time
