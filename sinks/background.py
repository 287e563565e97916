"""Large inserts that overlap with the engine's work."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from schemas.erasure import Erasure
from schemas.table import TABLES, Row
from sinks.ddl import data_table
from sinks.native import Block
from sinks.store import Rows, Store

INSERT_BYTES = 16 << 20


class BackgroundInserts:
    """Gathers each table's rows, and stores them from a thread. Memory stays bounded.

    The store is the thread's from `add` until `flush` returns.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._blocks: dict[type[Row], Block] = {}
        self._erasures: list[Row] = []
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="inserts")
        self._running: Future[None] | None = None

    def add(self, rows: Rows) -> None:
        for kind, batch in rows.items():
            if kind is Erasure:
                self._erasures += batch
            elif batch:
                if kind not in self._blocks:
                    self._blocks[kind] = Block(kind)
                self._blocks[kind].extend(batch)
                if self._blocks[kind].size() >= INSERT_BYTES:
                    self._start(kind)

    def flush(self) -> None:
        """Return once all that was added is stored."""
        for kind in list(self._blocks):
            self._start(kind)
        self._wait()
        erasures, self._erasures = self._erasures, []
        self._store.insert({Erasure: erasures})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    def _start(self, kind: type[Row]) -> None:
        table, block = data_table(TABLES[kind]), self._blocks.pop(kind).encode()
        self._wait()
        self._running = self._thread.submit(self._store.insert_block, table, block)

    def _wait(self) -> None:
        if self._running is not None:
            self._running.result()
