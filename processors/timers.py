"""Timers on a world's clock."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Final, NamedTuple

from processors.state import State
from schemas.time import HOUR

NEVER: Final = 1 << 60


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
        self._queue: list[tuple[int, str, str]] = []
        self._state = state
        self._timers: dict[str, Timer] = {}

    def add(self, name: str, fire: Callable[[str], None], *, per_player: bool = False) -> "Timer":
        """A kind of timer. `fire` is given the key, and finds the due time in `world.now`.

        `per_player` says that the keys are players, whose timers end when they are forgotten.
        """
        timer = self._timers[name] = Timer(self, name, fire, self._state)
        if per_player:
            self.per_player.append(timer)
        for key, due in timer.dues.items.items():
            self.push(due, name, key)
        return timer

    def push(self, due: int, name: str, key: str) -> None:
        heappush(self._queue, (due, name, key))
        self.next_due = min(self.next_due, due)

    def take_next(self, clock: int) -> "tuple[Timer, str, int] | None":
        """The timer, key and time that `next_due` stood for, unless it is not to fire."""
        queue = self._queue
        due, name, key = heappop(queue)
        self.next_due = queue[0][0] if queue else NEVER
        timer = self._timers[name]
        # A timer that was moved or cancelled leaves its old entry in the queue.
        if timer.dues.items.get(key) != due:
            return None
        timer.dues.remove(key)
        if not self.skipped or (due, name, key) not in self.skipped:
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

    def set(self, key: str, due: int) -> None:
        due = max(due, self._timers.earliest)
        self.dues.put(key, due)
        self._timers.push(due, self.name, key)

    def cancel(self, key: str) -> None:
        self.dues.remove(key)
