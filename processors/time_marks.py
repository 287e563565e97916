"""When `replay` and `send` tell every partition how far a log has come.

Without that, a server that has emptied would never close its last sessions.
"""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from processors.runtime.bulk import Bulk
from processors.runtime.census import Census, mark_of
from schemas.event import Event
from schemas.event_header import EventHeader
from schemas.time import DAY, MINUTE


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class LogClock:
    now: int = 0
    bulk: Bulk = field(default_factory=Bulk)
    devices: Census = field(default_factory=Census)

    def restart(self) -> None:
        self.now, self.bulk, self.devices = 0, Bulk(), Census()


def time_mark(clock: LogClock, event: Event | EventHeader) -> int:
    """The moment of the mark that goes before this event, or 0. `clock` follows the log.

    >>> clock = LogClock(now=DAY)
    >>> [time_mark(clock, Event(DAY + millis, "A")) for millis in (1, MINUTE + 5, MINUTE + 9)]
    [0, 86460005, 0]
    """
    if event.type == "erase":
        return 0
    ts, before, bulk, mark = event.ts, clock.now, clock.bulk, mark_of(event.player)
    clock.devices.add(mark)
    if ts < before - DAY:
        if not bulk.outweighs(mark, ts, before):
            return 0
    elif ts > bulk.reach(before):
        # One or two players of a log can't vouch for the clocks of all its servers.
        population = max(clock.devices.count, 3) if before else 1
        ts = max([before, *bulk.witness(mark, ts, before, population)])
    else:
        bulk.follow(mark, ts, before)
        ts = max(ts, before)
    clock.now = ts
    return ts if before and ts // MINUTE != before // MINUTE else 0
