"""All that a worker asks of its engine, with neither Kafka nor ClickHouse."""

import gc
import os
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from processors.engine import Engine
from processors.runtime.stage import FRESH_FOR
from schemas.event_parser import parse_event
from schemas.settings import Analysis
from sinks.blocks import Blocks
from streams.partition.pieces import Pieces

SAVE_EVERY = 25_000


class Host:
    """Feeds an engine. Every so many events it takes the rows, encodes them, and saves."""

    def __init__(self, engine: Engine | None = None) -> None:
        self.engine = engine or Engine(Analysis())
        self.saved: dict[str, bytes] | None = None
        """Set it to a dict before the first event to have the checkpoint kept there."""
        self.events = 0
        self.pieces = Pieces()
        self._blocks = Blocks()

    def feed(self, lines: Iterable[bytes]) -> None:
        replay = self.engine.replay
        for line in lines:
            event = parse_event(line)
            replay(event)
            self.events += 1
            if self.events % FRESH_FOR == 0:
                self._blocks.add(self.engine.take_finished_rows())
            if self.events % SAVE_EVERY == 0:
                self.save()

    def flush(self) -> None:
        self.engine.take_messages()
        self.engine.take_held_out()
        blocks, self._blocks = self._blocks, Blocks()
        blocks.add(self.engine.take_rows())
        for block in blocks.by_kind.values():
            block.encode()

    def save(self) -> bool:
        """Whether anything had changed."""
        self.flush()
        changes = self.engine.take_changes()
        self.pieces.cut(changes)
        if self.saved is not None:
            for key, value in changes.items():
                if value is None:
                    self.saved.pop(key, None)
                else:
                    self.saved[key] = value
        return bool(changes)


def fresh_process() -> ProcessPoolExecutor:
    """With a heap and a garbage collector of its own."""
    return ProcessPoolExecutor(1, get_context("spawn"))


def resident() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
