"""`playpulse worker`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from playpulse.options import use_plugins, with_settings
from playpulse.terminal import guarded_output

if TYPE_CHECKING:
    from schemas.settings import Settings


@click.command()
@click.option(
    "--processes", type=click.IntRange(1, 256), metavar="N", help="Else worker.processes, or 1."
)
@click.option("--replace", is_flag=True, help="Empty the store if something else has written it.")
@click.option("--accept-loss", is_flag=True, help="Go on although Kafka deleted unread events.")
@with_settings
def worker(settings: Settings, processes: int | None, replace: bool, accept_loss: bool) -> None:
    """Process the events topic into a ClickHouse server and the alerts topic.

    Each process uses one core. All workers' processes share the partitions, on any machine.
    SIGTERM or Ctrl-C saves the state and stops.
    """
    from streams.worker.start import run_worker

    use_plugins(settings)
    processes = processes or settings.worker.processes
    run_worker(settings, processes, guarded_output, replace=replace, accept_loss=accept_loss)
