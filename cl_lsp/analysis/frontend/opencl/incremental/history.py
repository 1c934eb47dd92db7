"""Results that are moved past later edits only when they are asked for, so that an edit costs the same in any file."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Generic, TypeVar, overload

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.shifting import shifted

Key = TypeVar("Key")
Value = TypeVar("Value")

History = list[tuple[Span, int]]  # each replaced body, and by how much it grew


class Moving(Mapping[Key, Value]):
    def __init__(self, values: Mapping[Key, Value], history: History) -> None:
        self._history = history
        self._entries = {key: (value, len(history)) for key, value in values.items()}

    def __getitem__(self, key: Key) -> Value:
        value, age = self._entries[key]
        if age < len(self._history):
            for _, run in groupby(self._history[age:], key=lambda edit: edit[0].start):
                edits = list(run)
                value = shifted(value, edits[0][0], sum(delta for _, delta in edits))
            self.put(key, value)
        return value

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[Key]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def put(self, key: Key, value: Value) -> None:
        self._entries[key] = value, len(self._history)

    def remove(self, key: Key) -> Value:
        """Gives the value as it was stored, unmoved."""
        return self._entries.pop(key)[0]


class MovingList(Sequence[Value], Generic[Value]):
    def __init__(self, values: Sequence[Value], history: History) -> None:
        self._values = Moving(dict(enumerate(values)), history)

    @overload
    def __getitem__(self, index: int) -> Value: ...

    @overload
    def __getitem__(self, index: slice) -> list[Value]: ...

    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(len(self._values))[index]
        return self._values[chosen] if isinstance(chosen, int) else [self._values[item] for item in chosen]

    def __len__(self) -> int:
        return len(self._values)
