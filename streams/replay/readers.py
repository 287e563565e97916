"""Reading, mapping, checking and sorting a run's logs in several processes."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from multiprocessing.connection import wait
from typing import Self

from streams.children import Channel, Child, can_fork, deal
from streams.logs.mapped import MappedLog
from streams.logs.zips import ZIP_MAGIC
from streams.ordering import Spool, SpooledLog

BYTES_A_READER = 1 << 20
"""Less than this is not worth a further process."""

ProgressBar = Callable[[str], AbstractContextManager[Callable[[float | None], None]]]
Task = tuple[int, int, int]
"""A log's number, and which of how many portions of it."""


class Readers:
    """Children read files into spools of their own, while this process gets the engine ready.

    Databases and topics are read here, and so is everything where no process can be forked.
    """

    def __init__(
        self, logs: Sequence[MappedLog], spool: Spool, processes: int, bar: ProgressBar
    ) -> None:
        self._logs, self._spool, self._processes, self._bar = logs, spool, processes, bar
        self._stack = ExitStack()
        self._children: list[Child] = []
        self._portions: dict[Task, SpooledLog] = {}

    def __enter__(self) -> Self:
        spool = self._spool
        with ExitStack() as stack:
            if can_fork() and all(log.archive for log in self._logs):
                for number, tasks in enumerate(_plan(self._logs, self._processes)):
                    own = Spool(as_logged=spool.as_logged, with_headers=spool.with_headers)
                    read = partial(self._read, tasks, stack.enter_context(own), not number)
                    self._children.append(stack.enter_context(Child(read, "reads the logs")))
            else:
                for log in self._logs:
                    with self._bar(f"Reading {log.name}") as report:
                        spool.add(log, report)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def are_done(self, timeout: float | None = 0) -> bool:
        """Once this is true, the spool has all the logs. Raises a reader's error."""
        while self._children:
            if not (ready := wait([child.connection for child in self._children], timeout)):
                return False
            child = next(child for child in self._children if child.connection in ready)
            self._portions |= child.receive()
            self._children.remove(child)
            child.close()
        for (_, number, _), portion in sorted(self._portions.items()):
            if number:
                self._spool.logs[-1].extend(portion)
            else:
                self._spool.logs.append(portion)
        self._portions = {}
        return True

    def _read(self, tasks: list[Task], spool: Spool, shows_bar: bool, parent: Channel) -> None:
        read = {}
        for number, portion, of in sorted(tasks):
            log = self._logs[number].portion(portion, of)
            with ExitStack() as stack:
                report = None
                if shows_bar:
                    show = stack.enter_context(self._bar(f"Reading {log.name}"))
                    report = partial(_show_portion, show, portion, of)
                read[number, portion, of] = spool.write(log, number, report)
        parent.send(read)


def _show_portion(show: Callable[[float], None], number: int, of: int, share: float | None) -> None:
    show((share or 0) * of - number)


def _plan(logs: Sequence[MappedLog], processes: int) -> list[list[Task]]:
    """Each reader's tasks. Only a file that is more than one reader's share is cut."""
    archives = [log.archive for log in logs if log.archive]
    total = sum(archive.size for archive in archives)
    readers = min(processes, total // BYTES_A_READER + 1)
    sizes: dict[Task, float] = {}
    for number, archive in enumerate(archives):
        of = max(math.ceil(readers * archive.size / max(total, 1)), 1)
        # A workbook has to be parsed from its start.
        if of > 1 and archive.starts_with(ZIP_MAGIC):
            of = 1
        sizes |= {(number, portion, of): archive.size / of for portion in range(of)}
    return deal(sizes, readers)
