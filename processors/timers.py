"""Timers on a world's clock."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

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
        self.queue: list[tuple[int, str, str]] = []
        self.earliest = 0
        """No timer is set before this."""
        self.per_player: list[Timer] = []
        self.skipped: set[tuple[int, str, str]] = set()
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
            heappush(self.queue, (due, name, key))
        return timer

    def take_due(self, clock: int) -> Iterator[tuple[int, str, Callable[[str], None], str]]:
        """The timers that the clock passes, in order, with those that they set on the way."""
        queue = self.queue
        while queue and queue[0][0] < clock:
            due, name, key = heappop(queue)
            timer = self._timers[name]
            # A timer that was moved or cancelled leaves its old entry in the queue.
            if timer.dues.items.get(key) == due:
                timer.dues.remove(key)
                if not self.skipped or (due, name, key) not in self.skipped:
                    yield due, name, timer.fire, key
                elif not key:
                    # A world's own timer sets its next one, so dropping it would end them all.
                    timer.set(key, clock + HOUR)


class Timer:
    """At most one due time for each key. They are saved with the state."""

    def __init__(
        self, timers: Timers, name: str, fire: Callable[[str], None], state: State
    ) -> None:
        self.dues = state.keyed(f"timers/{name}", int)
        self.fire = fire
        self._timers = timers
        self._name = name

    def set(self, key: str, due: int) -> None:
        due = max(due, self._timers.earliest)
        self.dues.put(key, due)
        heappush(self._timers.queue, (due, self._name, key))

    def cancel(self, key: str) -> None:
        self.dues.remove(key)
