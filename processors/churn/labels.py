"""What came of each score. All wait a whole horizon, as a return is known sooner than churn."""

from typing import Final

from librt.strings import BytesWriter, read_i16_le, read_i64_le, write_i16_le, write_i64_le

from processors.churn.state import ChurnState
from schemas.time import DAY

# Each is when it was scored (8 bytes), its horizon in days (2), and the first thing since (1).
_SIZE: Final = 11
NOTHING: Final = 0
RETURNED: Final = 1
CANCELLED: Final = 2


def await_outcome(state: ChurnState, at: int, horizon: int) -> None:
    writer = BytesWriter()
    write_i64_le(writer, at)
    write_i16_le(writer, horizon)
    writer.append(NOTHING)
    state.pending += writer.getvalue()


def note_play(state: ChurnState, start: int, end: int, *, late: bool = False) -> None:
    """Activity from `start` to `end` answers each score and lesson whose window it touches."""
    for lesson in state.lessons:
        if lesson.at < end and start <= lesson.at + DAY:
            lesson.returned = True
    _answer(state, start, end, RETURNED, late)


def note_cancel(state: ChurnState, at: int) -> None:
    state.last_cancel = at
    _answer(state, at, at + 1, CANCELLED, late=False)


def next_maturity(state: ChurnState) -> int | None:
    return _window(state.pending, 0)[1] if state.pending else None


def take_matured(state: ChurnState, now: int) -> list[tuple[int, int, bool]]:
    """The two ends of each window that is over, and whether the player churned in it."""
    matured = []
    while state.pending:
        at, end = _window(state.pending, 0)
        if end > now:
            break
        matured.append((at, end, state.pending[_SIZE - 1] != RETURNED))
        state.pending = state.pending[_SIZE:]
    return matured


def _window(pending: bytes, offset: int) -> tuple[int, int]:
    at = int(read_i64_le(pending, offset))
    return at, at + int(read_i16_le(pending, offset + 8)) * DAY


def _answer(state: ChurnState, start: int, end: int, answer: int, late: bool) -> None:
    for offset in range(len(state.pending) - _SIZE, -1, -_SIZE):
        place = offset + _SIZE - 1
        if state.pending[place] == NOTHING:
            opens, closes = _window(state.pending, offset)
            if opens < end and start <= closes:
                state.pending = state.pending[:place] + bytes([answer]) + state.pending[place + 1 :]
        elif not late:
            # Whatever answered this one came sooner, and has answered the older ones it could.
            return
