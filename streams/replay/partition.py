"""One play partition of a replay: a play stage that holds some of the servers."""

from collections.abc import Callable, Iterable
from functools import partial

from processors.play.stage import PlayStage
from processors.runtime.stage import FRESH_FOR
from schemas.errors import PlaypulseError, Rejected
from schemas.event import Event
from schemas.event_parser import parse_event
from schemas.summaries import Envelope
from sinks.blocks import Rows
from streams.partition.failures import Failure, Failures, failure_of
from streams.partition.stored_ids import NotLoaded, Page, StoredIds
from streams.replay.messages import (
    BY_EVENT,
    BY_MARK,
    MARK_ITSELF,
    Caused,
    Mark,
    Play,
    Played,
    Reject,
    Work,
)
from streams.replay.steps import EVENT, MARK, ROWS, retry_step

_COUNTED = ("accepted", "duplicates", "rewinds")

ReadPage = Callable[[str, int, int], Page]
"""As `read_page`, once all the events that were gathered are stored."""


class Partition:
    """Every partition is given each time mark, but only the one that `leads` reports it."""

    def __init__(
        self,
        play: PlayStage,
        failures: Iterable[Failure],
        gather: Callable[[Rows], None],
        *,
        leads: bool,
    ) -> None:
        self._play, self._failures = play, Failures(failures)
        self._gather, self._leads = gather, leads

    def consult(self, read_page: ReadPage) -> None:
        """Look in the store for repeats that are too old for the stage's window of ids."""
        stored_ids = StoredIds()

        def is_stored(event: Event, needed: int, newest: int) -> bool:
            try:
                return stored_ids.holds(event, needed, newest)
            except NotLoaded as wanted:
                self._gather(self._play.take_finished_rows())
                page = read_page(wanted.server, wanted.since, wanted.version)
                stored_ids.keep(wanted.server, page)
                return stored_ids.holds(event, needed, newest)

        self._play.consult(is_stored)

    def apply(self, work: Work) -> Played:
        """Finished rows are gathered a few at a time, while they are in the processor's cache."""
        played, position, place = Played(), 0, EVENT
        try:
            for start in range(0, len(work.inputs), FRESH_FOR):
                for each in work.inputs[start : start + FRESH_FOR]:
                    position = each.position
                    if isinstance(each, Play):
                        place = EVENT
                        self._process(each, played)
                    else:
                        place = MARK
                        self._mark(each, played)
                place = ROWS
                self._gather(self._play.take_finished_rows())
            if work.ends_batch:
                place = ROWS
                self._gather(self._play.take_rows())
        except PlaypulseError:
            # It comes from the store, and says nothing about the record.
            raise
        except Exception as error:
            played.failure = failure_of(error, position, place)
        counts = self._play.counts
        played.counts = {str(how): count for how, count in counts.adjusted.items()}
        played.counts |= {name: getattr(counts, name) for name in _COUNTED}
        return played

    def _process(self, given: Play, played: Played) -> None:
        play, position, event = self._play, given.position, given.event
        if isinstance(event, bytes):
            event = parse_event(event)
        for field in given.blanked or ():
            setattr(event, field, None)
        try:
            if position in self._failures.by_offset:
                apply = partial(play.process, event, event.ts)
                dropped = retry_step(self._failures, position, EVENT, play, apply)
                played.rejects += [Reject.of(position, *each) for each in dropped]
            else:
                play.process(event, event.ts)
        except Rejected as why:
            played.rejects.append(Reject.of(position, why))
        if play.output.messages:
            for message in play.take_messages():
                if isinstance(message, Envelope):
                    played.summaries.append(Caused(position, BY_EVENT, message.summary))

    def _mark(self, mark: Mark, played: Played) -> None:
        play, position, dropped = self._play, mark.position, []
        try:
            if position in self._failures.by_offset:
                apply = partial(play.mark, mark.moment, mark.received)
                dropped = retry_step(self._failures, position, MARK, play, apply)
            else:
                play.mark(mark.moment, mark.received)
        except Rejected as why:
            dropped = [(why, b"%d" % mark.moment, ":mark")]
        if dropped and self._leads:
            played.rejects += [Reject.of(position, *each) for each in dropped]
        for message in play.take_messages():
            if isinstance(message, Envelope):
                if message.summary.kind != "mark":
                    played.summaries.append(Caused(position, BY_MARK, message.summary))
                elif self._leads:
                    played.summaries.append(Caused(position, MARK_ITSELF, message.summary))
