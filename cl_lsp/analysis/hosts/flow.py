"""Following a host's control flow: branches, loops and calls."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager

from cl_lsp.analysis.hosts.memory import Memory
from cl_lsp.analysis.hosts.state import State, merged
from cl_lsp.analysis.hosts.values import UNSET, Site, Value, any_of

_MAX_UNROLLED = 512
_MAX_IDLE_ROUNDS = 4
_MAX_WIDENINGS = 6
_STEPS_BETWEEN_CLOCKS = 31  # one step may join whole arrays


class OutOfTimeError(Exception):
    pass


class Flow(Memory):
    """`deadline` is in processor time."""

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self.rounds: list[int] = []  # of the loops that are being unrolled
        self.is_conditional = False
        self.steps = 0
        self.news: list[Hashable] = []  # what has happened that makes a loop worth unrolling
        self._deadline = deadline

    def step(self) -> None:
        self.steps += 1
        if not self.steps & _STEPS_BETWEEN_CLOCKS and time.process_time() > self._deadline:
            raise OutOfTimeError

    def site(self, call: Hashable) -> Site:
        """Returns the identity of what a call makes."""
        return (*self.rounds, *self.calls, call)

    def either(self, *arms: Callable[[], Value]) -> Value:
        """Follows each arm under a condition whose value is not known, and joins them."""
        before, ends, values = self.state, [], []
        outer, self.is_conditional = self.is_conditional, True
        for position, arm in enumerate(arms, 1):
            self.state = before if position == len(arms) else before.copy()
            value = arm()
            if self.state.reachable:
                ends.append(self.state)
                values.append(value)
        self.is_conditional = outer
        if ends:
            self.state = ends.pop()
            self.land(ends)
        result = any_of(values)
        return None if result is UNSET else result

    def choose(self, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        if type(condition) is int:
            return then() if condition else otherwise()
        return self.either(then, otherwise)

    @contextmanager
    def undecided(self) -> Iterator[None]:
        outer, self.is_conditional = self.is_conditional, True
        yield
        self.is_conditional = outer

    def unroll(self, is_going: Callable[[], Value], body: Callable[[], object]) -> bool:
        """Follows a loop round by round, for as long as each brings news. Returns whether that reached its end."""
        seen: set[Hashable] = set()
        idle = 0
        self.rounds.append(0)
        going = is_going()
        while type(going) is int and going and self.state.reachable and self.rounds[-1] < _MAX_UNROLLED:
            if idle > (_MAX_IDLE_ROUNDS if seen else 1):
                break
            start, known = len(self.news), len(seen)
            body()
            seen.update(self.news[start:])
            idle = idle + 1 if len(seen) == known else 0
            self.rounds[-1] += 1
            going = is_going()
        self.rounds.pop()
        return going == 0 or not self.state.reachable

    def repeat(self, body: Callable[[], object]) -> None:
        """Follows a loop's body any number of times: until joining its end to its start changes nothing."""
        for _ in range(_MAX_WIDENINGS):
            before = self.state.copy()
            body()
            self.land([before])
            after = self.state
            if after.arguments == before.arguments and all(
                after.values.get(root) is value or after.values.get(root) == value
                for root, value in before.values.items()
            ):
                return

    def attempt(self, body: Callable[[], object], handlers: Iterable[Callable[[], object]]) -> None:
        """Follows a `try`. A handler starts after some part of the body, so it cannot tell which arguments are set."""
        before = self.state.copy()
        body()
        ends = [self.state]
        for handler in handlers:
            self.state = before.copy()
            self.state.created = frozenset()
            with self.undecided():
                handler()
            ends.append(self.state)
        self.state = ends.pop()
        self.land(ends)

    def leave(self, target: list[State]) -> None:
        """Jumps to the point that will `land` with `target`."""
        target.append(self.state)
        self.state = State(reachable=False)

    def land(self, arrivals: Iterable[State]) -> None:
        for other in arrivals:
            if other.reachable:
                self.state = merged(self.state, other, self.published) if self.state.reachable else other.copy()
