"""Large inserts that overlap with the engine's work."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from schemas.table import TABLES, Row
from sinks.blocks import Blocks, Encoded, Rows
from sinks.ddl import data_table
from sinks.store import Store

INSERT_BYTES = 16 << 20
ROWS_BETWEEN_LOOKS = 2_000


class BackgroundInserts:
    """Gathers each table's rows, and stores them from a thread. Memory stays bounded.

    The store is the thread's from `gather` until `flush` returns.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._blocks = Blocks()
        self._encoded: dict[type[Row], list[bytes]] = {}
        """One insert takes any number of blocks, end to end."""
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="inserts")
        self._running: Future[None] | None = None

    def gather(self, rows: Rows) -> None:
        """Cheap enough for a few rows at a time."""
        self._blocks.add(rows)
        if self._blocks.count >= ROWS_BETWEEN_LOOKS:
            self._start_full()

    def gather_encoded(self, encoded: Encoded) -> None:
        for kind, block in encoded.by_kind.items():
            self._encoded.setdefault(kind, []).append(block)
        self._blocks.erasures += encoded.erasures
        self._start_full()

    def settle(self, kind: type[Row]) -> None:
        """Return once this table has all its rows. The store is then free until `gather`."""
        if kind in self._kinds():
            self._start(kind)
        self._wait()

    def flush(self) -> None:
        """Return once all that was gathered is stored."""
        for kind in self._kinds():
            self._start(kind)
        self._wait()
        erasures, self._blocks = self._blocks, Blocks()
        self._store.insert_all([erasures])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    def _kinds(self) -> list[type[Row]]:
        return list({**self._encoded, **self._blocks.by_kind})

    def _start_full(self) -> None:
        self._blocks.count = 0
        for kind in self._kinds():
            own = self._blocks.by_kind[kind].size() if kind in self._blocks.by_kind else 0
            if own + sum(map(len, self._encoded.get(kind, ()))) >= INSERT_BYTES:
                self._start(kind)

    def _start(self, kind: type[Row]) -> None:
        blocks = self._encoded.pop(kind, [])
        if (own := self._blocks.by_kind.pop(kind, None)) is not None:
            blocks.append(own.encode())
        table, joined = data_table(TABLES[kind]), b"".join(blocks)
        self._wait()
        self._running = self._thread.submit(self._store.insert_block, table, joined)

    def _wait(self) -> None:
        if self._running is not None:
            self._running.result()
