"""Timers on a clock."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from processors.runtime.clock import Clock
from processors.runtime.due_queue import NEVER, DueQueue
from processors.runtime.scalar_store import ScalarStore
from processors.runtime.state import Declared, Scope, State
from schemas.time import HOUR, MINUTE


class Firing(NamedTuple):
    server: str
    """Empty in the people stage."""
    timer: str
    key: str
    due: int


class TimerFailed(Exception):
    """Its cause is what the timer raised. The stage is then fit only to be dropped."""

    def __init__(self, firing: Firing) -> None:
        super().__init__(f"the timer {firing.timer} failed")
        self.firing = firing


def timer(name: str, scope: Scope) -> Declared[int]:
    """Declare a kind of timer. Its due times are state like any other."""
    return Declared(f"timers/{name}", scope, int)


class Timers:
    def __init__(self, state: State, clock: Clock, server: str) -> None:
        self.next_due = NEVER
        self.earliest = clock.now + MINUTE
        """No timer is set before this, so that an upload of old events doesn't fire one each."""
        self.skipped: frozenset[Firing] = frozenset()
        self._state = state
        self._clock = clock
        self._server = server
        self._timers: list[Timer] = []
        """In the order of their names, which settles a tie."""

    def add(self, declared: Declared[int], fire: Callable[[str], None]) -> "Timer":
        """`fire` is given the key, while the clock stands at the due time."""
        added = Timer(
            self, declared.name.removeprefix("timers/"), fire, self._state.scalars(declared)
        )
        self._timers = sorted([*self._timers, added], key=attrgetter("name"))
        self.next_due = min(self.next_due, added.queue.first_due)
        return added

    def advance(self, moment: int) -> None:
        """Set the clock to this moment, and on the way fire in order what is due before it."""
        clock = self._clock
        while self.next_due < moment and (due := self.first_due()) < moment:
            self._fire(self._first(), self._pop(), due, moment)
        clock.now = moment
        self.earliest = moment + MINUTE

    def rewind(self, moment: int) -> None:
        """Set the clock back. Each timer keeps the time that it had left."""
        shift, self._clock.now = self._clock.now - moment, moment
        self.earliest, self.next_due = moment + MINUTE, NEVER
        for each in self._timers:
            each.queue = DueQueue()
            for key, due in list(each.dues.items.items()):
                each.dues.remove(key)
                each.set(key, due - shift)

    def first_due(self) -> int:
        """`next_due` may be earlier: a timer that was moved or cancelled leaves its old entry."""
        while self.next_due != NEVER:
            first = self._first()
            if first.dues.items.get(first.queue.first_key) == self.next_due:
                break
            self._pop()
        return self.next_due

    def _first(self) -> "Timer":
        return next(each for each in self._timers if each.queue.first_due == self.next_due)

    def _pop(self) -> str:
        key = self._first().queue.pop()
        self.next_due = NEVER
        for each in self._timers:
            self.next_due = min(self.next_due, each.queue.first_due)
        return key

    def _fire(self, fired: "Timer", key: str, due: int, moment: int) -> None:
        fired.dues.remove(key)
        if self.skipped and Firing(self._server, fired.name, key, due) in self.skipped:
            if not key:
                # A timer with no key sets its next one, so dropping it would end them all.
                fired.set(key, moment + HOUR)
            return
        clock = self._clock
        clock.now = max(clock.now, due)
        clock.step += 1
        self.earliest = clock.now + 1
        try:
            fired.fire(key)
        except Exception as error:
            raise TimerFailed(Firing(self._server, fired.name, key, due)) from error


class Timer:
    """At most one due time for each key."""

    def __init__(
        self, timers: Timers, name: str, fire: Callable[[str], None], dues: ScalarStore[int]
    ) -> None:
        self.dues = dues
        self.fire = fire
        self._timers = timers
        self.name = name
        self.queue = DueQueue()
        for key, due in dues.items.items():
            self.queue.push(due, key)

    def due(self, key: str) -> int | None:
        return self.dues.items.get(key)

    def set(self, key: str, due: int) -> None:
        if due != self.dues.items.get(key):
            due = max(due, self._timers.earliest)
            self.dues.put(key, due)
            self.queue.push(due, key)
            self._timers.next_due = min(self._timers.next_due, due)

    def cancel(self, key: str) -> None:
        self.dues.remove(key)
