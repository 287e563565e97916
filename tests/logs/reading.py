"""Reading a log as replay does, down to events."""

from datetime import datetime
from typing import NamedTuple

from schemas.errors import Rejected
from schemas.event_parser import parse_event
from streams.logs import open_logs


class Reject(NamedTuple):
    line: int
    cause: str
    raw: bytes
    detail: str


class Read(NamedTuple):
    events: list
    rejects: list
    skipped: int

    def column(self, name):
        return [getattr(event, name) for event in self.events]

    @property
    def causes(self):
        return [(reject.line, reject.cause) for reject in self.rejects]


def read_logs(*locations, mapping=None):
    events, rejects, skipped = [], [], 0
    for log in open_logs([str(location) for location in locations], mapping and str(mapping)):
        for chunk in log.chunks():
            skipped += chunk.skipped
            rejects += [Reject(u.line, u.cause, u.raw, u.detail) for u in chunk.unreadable]
            for entry in chunk.entries:
                try:
                    events.append(parse_event(entry.payload))
                except Rejected as error:
                    raw = entry.raw or entry.payload
                    rejects.append(Reject(entry.line, error.cause, raw, str(error)))
    return Read(events, sorted(rejects), skipped)


def at(text):
    """Milliseconds of an ISO time in UTC."""
    return round(datetime.fromisoformat(text + "+00:00").timestamp() * 1000)
