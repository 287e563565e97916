"""A progress bar on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from playpulse.terminal import guarded_output, unguarded, visible
from schemas.settings import Settings
from streams.logs import open_logs
from streams.logs.period import ALWAYS, Period
from streams.ordering import Spool


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None], None]]:
    """Gives a function to call with the share that is done, or with None if that is unknown."""
    console = Console(file=unguarded(sys.stderr))
    # The bar takes over both streams while it shows, so they are guarded anew.
    with (
        Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        ) as bar,
        guarded_output(),
    ):
        task = bar.add_task(visible(label), total=None)
        yield lambda share: bar.update(task, completed=share, total=None if share is None else 1)


@contextmanager
def spooled(
    files: Sequence[str],
    mapping: str | None,
    as_logged: bool,
    period: Period = ALWAYS,
    settings: Settings | None = None,
) -> Iterator[Spool]:
    """Read the logs that a command was given."""
    with Spool(as_logged=as_logged) as spool:
        for log in open_logs(files, mapping, period, settings):
            with progress_bar(f"Reading {log.name}") as report:
                spool.add(log, report)
        yield spool
