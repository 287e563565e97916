"""Large inserts that overlap with the engine's work."""

from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from schemas.erasure import Erasure
from schemas.table import TABLES, Row
from sinks.ddl import data_table
from sinks.store import Rows, Store, encode_lines

INSERT_BYTES = 16 << 20


class BackgroundInserts:
    """Gathers each table's rows, and stores them from a thread. Memory stays bounded.

    The store is the thread's from `add` until `flush` returns.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._erasures: list[Row] = []
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="inserts")
        self._running: Future[None] | None = None

    def add(self, rows: Rows) -> None:
        for kind, batch in rows.items():
            if kind is Erasure:
                self._erasures += batch
                continue
            table = data_table(TABLES[kind])
            self._lines[table] += encode_lines(batch)
            if len(self._lines[table]) >= INSERT_BYTES:
                self._start(table)

    def flush(self) -> None:
        """Return once all that was added is stored."""
        for table in list(self._lines):
            self._start(table)
        self._wait()
        erasures, self._erasures = self._erasures, []
        self._store.insert({Erasure: erasures})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    def _start(self, table: str) -> None:
        self._wait()
        self._running = self._thread.submit(self._store.insert_lines, table, self._lines.pop(table))

    def _wait(self) -> None:
        if self._running is not None:
            self._running.result()
