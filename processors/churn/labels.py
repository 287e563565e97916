"""What came of each score. All wait a whole horizon, as a return is known sooner than churn."""

from collections.abc import Iterator
from struct import Struct

from processors.churn.state import ChurnState
from schemas.time import DAY

# When it was scored, its horizon in days, and the first thing to happen since.
_PENDING = Struct("<qHB")
_SIZE = _PENDING.size
NOTHING, RETURNED, CANCELLED = range(3)


def await_outcome(state: ChurnState, at: int, horizon: int) -> None:
    state.pending += _PENDING.pack(at, horizon, NOTHING)


def note_play(state: ChurnState, start: int, end: int, *, late: bool = False) -> None:
    """Activity from `start` to `end` answers each score and lesson whose window it touches."""
    for lesson in state.lessons:
        if lesson.at < end and start <= lesson.at + DAY:
            lesson.returned = True
    _answer(state.pending, start, end, RETURNED, late)


def note_cancel(state: ChurnState, at: int) -> None:
    state.last_cancel = at
    _answer(state.pending, at, at + 1, CANCELLED, late=False)


def next_maturity(state: ChurnState) -> int | None:
    if not state.pending:
        return None
    at, horizon, _ = _PENDING.unpack_from(state.pending)
    return int(at + horizon * DAY)


def take_matured(state: ChurnState, now: int) -> Iterator[tuple[int, int, bool]]:
    """The two ends of each window that is over, and whether the player churned in it."""
    while state.pending:
        at, horizon, answer = _PENDING.unpack_from(state.pending)
        if (end := at + horizon * DAY) > now:
            return
        del state.pending[:_SIZE]
        yield at, end, answer != RETURNED


def _answer(pending: bytearray, start: int, end: int, answer: int, late: bool) -> None:
    for offset in range(len(pending) - _SIZE, -1, -_SIZE):
        at, horizon, known = _PENDING.unpack_from(pending, offset)
        if known == NOTHING:
            if at < end and start <= at + horizon * DAY:
                pending[offset + _SIZE - 1] = answer
        elif not late:
            # Whatever answered this one came sooner, and has answered the older ones it could.
            return
