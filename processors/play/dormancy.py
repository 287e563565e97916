"""Finds the characters that have been gone for a week, and has their state archived."""

from typing import Final

from processors.play.character import CHARACTERS
from processors.runtime.clock import Clock
from processors.runtime.state import State
from schemas.time import DAY

LEAST_CHARACTERS = 5_000
"""A stage with no more than this many archives none. They take about 40 MB."""
DORMANT_AFTER: Final = 7 * DAY
PAGE: Final = 16
"""More would compress better, but each one who returns has their whole page written again."""
LOOKS_A_FLUSH: Final = 2_000
"""For all the worlds of a stage. A look at one character takes about 8 µs."""
LOOKS_TO_ARCHIVE: Final = 10
LOOKS_A_NEWCOMER: Final = 20
"""Each new character adds so many, so that the sweep keeps up however fast they come."""


class Dormancy:
    """Goes through the unarchived characters once a day, a few at a time. It changes no result."""

    def __init__(self, state: State, clock: Clock) -> None:
        self._state = state
        self._clock = clock
        self._characters = state.store(CHARACTERS)
        self._known = len(self._characters)
        self._waiting: list[str] = []
        self._began = 0

    def sweep(self, spare: int) -> int:
        """Returns the spare looks that are left. No processor may hold a character's state."""
        now, known = self._clock.now, len(self._characters)
        looks, self._known = spare + LOOKS_A_NEWCOMER * max(known - self._known, 0), known
        if not self._waiting and abs(now - self._began) >= DAY:
            self._waiting, self._began = self._characters.unarchived(), now
        dormant: list[str] = []
        while self._waiting and looks > 0:
            looks -= 1
            character = self._characters.peek(self._waiting.pop())
            if character is not None and now - character.heard_at >= DORMANT_AFTER:
                dormant.append(character.id)
            if len(dormant) == PAGE:
                self._state.archive(dormant)
                dormant, looks = [], looks - PAGE * LOOKS_TO_ARCHIVE
        if self._waiting:
            self._waiting += dormant
        return min(looks, spare)
