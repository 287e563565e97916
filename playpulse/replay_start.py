"""The start of a replay. Children read the logs while this process loads the models and the store.

The order matters. The play stage's children are forked after its models are loaded, so that they
share them, and before the store is opened, since chDB's threads rule a fork out.
"""

import gc
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from msgspec.structs import replace

from playpulse.progress import progress_bar
from schemas.settings import Settings
from sinks.store import Store, open_store
from streams.children import Child
from streams.logs.mapped import MappedLog
from streams.ordering import Spool
from streams.replay.readers import Readers

FEWEST_RECORDS = 20_000
"""Fewer are replayed in one process, since others would save less than a second."""


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Start:
    """Making one begins the reading. All that it opens is closed with the `stack`."""

    def __init__(
        self,
        stack: ExitStack,
        settings: Settings,
        logs: Sequence[MappedLog],
        *,
        as_logged: bool,
        dry_run: bool,
    ) -> None:
        self._stack, self._settings = stack, settings
        self._processes = processes = settings.replay.processes or usable_cores()
        spool = Spool(as_logged=as_logged, with_headers=processes > 1 and not dry_run)
        self._spool = stack.enter_context(spool)
        self._readers = stack.enter_context(Readers(logs, spool, processes, progress_bar))
        self._store: Store | None = None

    def children(self) -> list[Child]:
        """Those that are to run the play stage."""
        from online_models.warm_up import warm_up
        from streams.replay.remote import start_child

        count = self._processes
        if self._readers.are_done():
            logs = self._spool.logs
            if sum(log.records for log in logs) < FEWEST_RECORDS:
                return []
            count = min(count, len({server for log in logs for server in log.servers}))
        if not self._spool.with_headers:
            return []
        analysis = self._settings.analysis()
        warm_up(replace(analysis, churn=replace(analysis.churn, enabled=False), predictions={}))
        return [self._stack.enter_context(start_child()) for _ in range(count)]

    def open_early(self) -> None:
        """Open the store and load the other models, unless the logs are read already."""
        from online_models.warm_up import warm_up

        if not self._readers.are_done():
            # ClickHouse makes its tables without the GIL.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(warm_up, self._settings.analysis())
                self.store()

    def spool(self) -> Spool:
        self._readers.are_done(timeout=None)
        # What was imported lasts, so no collection need go through it, not even that at exit.
        gc.freeze()
        return self._spool

    def store(self) -> Store:
        if self._store is None:
            self._store = self._stack.enter_context(open_store(self._settings.store))
        return self._store
