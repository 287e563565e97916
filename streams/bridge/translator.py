"""Making events of records that come one at a time, with no log around them to consult."""

from collections.abc import Sequence
from typing import NamedTuple

from schemas.errors import Rejected
from schemas.event import Event
from schemas.event_parser import check_not_ahead, parse_event, time_of
from schemas.mapping import Mapping
from schemas.wall_clock import now_millis
from streams.logs.messages import MessageFormat
from streams.mappings.mapper import Mapper


class Translated(NamedTuple):
    event: Event
    payload: bytes


def checked(payload: bytes) -> Translated:
    """Raises Rejected. A worker would find a future time too, but knows only the mapped bytes."""
    event = parse_event(payload)
    check_not_ahead(event.ts, now_millis())
    return Translated(event, payload)


class Translator:
    def __init__(self, name: str, mapping: Mapping, columns: Sequence[str] | None = None) -> None:
        self.format = MessageFormat(mapping.input, columns)
        native = columns is None and mapping == Mapping()
        self._mapper = None if native else Mapper(mapping, name, columns, None)

    def translate(self, raw: bytes) -> Translated | None:
        """None if the mapping leaves the record out. May raise Rejected."""
        payload = self._mapper.payload(self.format.values(raw)) if self._mapper else raw
        return None if payload is None else checked(payload)

    def time_of(self, raw: bytes) -> int | None:
        """The time of a record that was rejected, if that much can be read."""
        try:
            return self._mapper.time_of(self.format.values(raw)) if self._mapper else time_of(raw)
        except Rejected:
            return None
