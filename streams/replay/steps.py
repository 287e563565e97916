"""A record goes through the stages in steps, so that one which fails can be left out alone."""

from collections.abc import Callable, Iterable
from functools import partial

import msgspec

from processors.people.stage import PeopleStage
from processors.runtime.stage import Stage
from schemas.errors import PlaypulseError, Rejected
from schemas.summaries import Envelope
from schemas.tables.dead_letters import DeadLetter
from schemas.tables.summaries import Summary
from streams.partition.failures import Failure, Failures, failure_of, summary_owner

ROWS, EVENT, MARK, FIRST_SUMMARY = -1, 0, 1, 2
"""The places of a record's steps. A failure to give rows is no one record's."""

Letter = Callable[[int, Rejected, bytes, str], DeadLetter]
"""Makes a dead letter of a part of the record at a position, given what to add to its origin."""


class StepFailed(Exception):
    """The stage holds part of a record's effect, so nothing more may be taken from it."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


class EngineFailed(PlaypulseError):
    def __init__(self, where: str, failure: Failure) -> None:
        self.what = f"the engine failed {where} ({failure.reason}), which is a fault in playpulse"
        self.failure = None if failure.place == ROWS else failure
        super().__init__(f"{self.what}. Switch off the analysis that failed, or mend the log")


def retry_step(
    failures: Failures, position: int, place: int, stage: Stage, apply: Callable[[], None]
) -> list[tuple[Rejected, bytes, str]]:
    """A step of a record that failed before. Returns what a `Letter` takes, for dropped timers.

    Raises Rejected if it was the step itself that failed.
    """
    dropped = enumerate(failures.leave_out(position, place, stage, apply))
    return [(why, firing, f":timer-{place}-{number}") for number, (why, firing) in dropped]


class PeopleSteps:
    """Gives the people stage each summary as a step of the record that caused it."""

    def __init__(self, people: PeopleStage, failures: Iterable[Failure], letter: Letter) -> None:
        self._people, self._failures, self._letter = people, Failures(failures), letter
        self._position = self._place = -1

    def hear(self, summary: Summary, position: int) -> None:
        """Raises StepFailed."""
        people = self._people
        place = self._place = self._place + 1 if position == self._position else FIRST_SUMMARY
        self._position = position
        try:
            if position not in self._failures.by_offset:
                people.process(summary)
                return
            apply = partial(people.process, summary)
            for dropped in retry_step(self._failures, position, place, people, apply):
                self.reject(position, *dropped)
        except Rejected as why:
            why.owner = summary_owner(raw := msgspec.json.encode(Envelope(summary)))
            self.reject(position, why, raw, f":summary-{place}")
        except Exception as error:
            raise StepFailed(failure_of(error, position, place)) from error

    def reject(self, position: int, why: Rejected, raw: bytes, part: str) -> None:
        # The play stage's counts are of records, and this is none.
        self._people.reject(self._letter(position, why, raw, part))
