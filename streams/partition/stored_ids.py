"""Looking in `events` for the repeats that are too old for the play stage's window of ids."""

from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from schemas.event import Event
from schemas.shard import STEPS
from sinks.store import Store

PAGE_ROWS = 50_000
DIGESTS_KEPT = 400_000
PAGES_KEPT = 1_000
_END_OF_TIME = 1 << 62

# Events of later positions may be stored already, from before a crash, so the version bounds it.
_PAGE = """
    SELECT toUnixTimestamp64Milli(ts) AS at,
        xxh3(concat(toString(at), ' ', type, ' ', toString(length(player)), ' ', player, id))
    FROM events_data
    WHERE server = %(server)s AND ts >= fromUnixTimestamp64Milli(toInt64(%(since)s), 'UTC')
        AND id IS NOT NULL AND version BETWEEN %(first)s AND %(last)s
    ORDER BY ts LIMIT %(rows)s WITH TIES
"""


def digest_of(event: Event) -> int:
    player = event.player.encode()
    head = f"{event.ts} {event.type} {len(player)} ".encode()
    return xxh3_64_intdigest(head + player + (event.id or "").encode())


class NotLoaded(Exception):
    """Store the rows so far, give this to `load`, and give the stage the same record again."""

    def __init__(self, server: str, since: int, version: int) -> None:
        super().__init__("stored ids are needed")
        self.server, self.since, self.version = server, since, version


class Page(NamedTuple):
    since: int
    until: int
    version: int
    digests: frozenset[int]


def read_page(store: Store, server: str, since: int, last: int) -> Page:
    params = {"server": server, "since": since, "rows": PAGE_ROWS}
    rows = store.query(_PAGE, params | {"first": last - last % STEPS, "last": last}).rows
    until = rows[-1][0] if len(rows) >= PAGE_ROWS else _END_OF_TIME
    return Page(since, until, last, frozenset(int(row[1]) for row in rows))


class StoredIds:
    """Reads on from the time that is asked for, since a repeated export goes on in order."""

    def __init__(self) -> None:
        self._pages: dict[str, list[Page]] = {}
        self._loaded: list[tuple[str, Page]] = []

    def holds(self, event: Event, needed: int, newest: int) -> bool:
        """As `IsStored` asks. May raise NotLoaded."""
        for page in reversed(self._pages.get(event.server, ())):
            if page.since <= event.ts <= page.until and page.version >= needed:
                return digest_of(event) in page.digests
        raise NotLoaded(event.server, event.ts, newest)

    def load(self, store: Store, wanted: NotLoaded) -> None:
        self.keep(wanted.server, read_page(store, wanted.server, wanted.since, wanted.version))

    def keep(self, server: str, page: Page) -> None:
        held = sum(len(each.digests) for _, each in self._loaded) + len(page.digests)
        while self._loaded and (held > DIGESTS_KEPT or len(self._loaded) >= PAGES_KEPT):
            name, oldest = self._loaded.pop(0)
            self._pages[name].pop(0)
            held -= len(oldest.digests)
        self._loaded.append((server, page))
        self._pages.setdefault(server, []).append(page)
