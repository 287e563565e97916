"""Timers on a world's clock."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from processors.due_queue import NEVER, DueQueue
from processors.state import State
from schemas.time import HOUR


class Firing(NamedTuple):
    server: str
    timer: str
    key: str
    due: int


class TimerFailed(Exception):
    """Its cause is what the timer raised. The engine is then fit only to be dropped."""

    def __init__(self, firing: Firing) -> None:
        super().__init__(f"the timer {firing.timer} failed")
        self.firing = firing


class Timers:
    def __init__(self, state: State) -> None:
        self.next_due = NEVER
        self.earliest = 0
        """No timer is set before this."""
        self.per_player: list[Timer] = []
        self.skipped: set[tuple[int, str, str]] = set()
        self._state = state
        self._timers: list[Timer] = []
        """In the order of their names, which settles a tie."""

    def add(self, name: str, fire: Callable[[str], None], *, per_player: bool = False) -> "Timer":
        """A kind of timer. `fire` is given the key, and finds the due time in `world.now`.

        `per_player` says that the keys are players, whose timers end when they are forgotten.
        """
        timer = Timer(self, name, fire, self._state)
        self._timers = sorted([*self._timers, timer], key=attrgetter("name"))
        if per_player:
            self.per_player.append(timer)
        self.next_due = min(self.next_due, timer.queue.first_due)
        return timer

    def take_next(self, clock: int) -> "tuple[Timer, str, int] | None":
        """The timer, key and time that `next_due` stood for, unless it is not to fire."""
        due = self.next_due
        timer = next(each for each in self._timers if each.queue.first_due == due)
        key = timer.queue.pop()
        self.next_due = NEVER
        for each in self._timers:
            self.next_due = min(self.next_due, each.queue.first_due)
        # A timer that was moved or cancelled leaves its old entry in the queue.
        if timer.dues.items.get(key) != due:
            return None
        timer.dues.remove(key)
        if not self.skipped or (due, timer.name, key) not in self.skipped:
            return timer, key, due
        if not key:
            # A world's own timer sets its next one, so dropping it would end them all.
            timer.set(key, clock + HOUR)
        return None


class Timer:
    """At most one due time for each key. They are saved with the state."""

    def __init__(
        self, timers: Timers, name: str, fire: Callable[[str], None], state: State
    ) -> None:
        self.dues = state.keyed(f"timers/{name}", int)
        self.fire = fire
        self._timers = timers
        self.name = name
        self.queue = DueQueue()
        for key, due in self.dues.items.items():
            self.queue.push(due, key)

    def set(self, key: str, due: int) -> None:
        due = max(due, self._timers.earliest)
        self.dues.put(key, due)
        self.queue.push(due, key)
        self._timers.next_due = min(self._timers.next_due, due)

    def cancel(self, key: str) -> None:
        self.dues.remove(key)
