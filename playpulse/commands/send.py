"""`playpulse send`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from playpulse.options import with_logs, with_settings
from schemas.errors import SettingsError

if TYPE_CHECKING:
    from schemas.settings import Settings


@click.command()
@with_logs
@click.option(
    "--speed", type=float, metavar="X", help="X times as fast as it happened; else at full speed."
)
@with_settings
def send(
    settings: Settings,
    files: tuple[str, ...],
    mapping: str | None,
    as_logged: bool,
    speed: float | None,
) -> None:
    """Publish logs to Kafka, in time order and keyed by server.

    This is how a live deployment gets its history: send it before the live feed starts.
    """
    import asyncio
    import logging

    from playpulse.progress import progress_bar, spooled
    from streams.live import send as sending
    from streams.live.topics import open_topics

    if speed is not None and not speed > 0:
        raise SettingsError(f"--speed takes a number above 0, such as 60, not {speed:g}")
    # It logs each fault that it goes on to raise.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    topics = asyncio.run(open_topics(settings))
    with spooled(files, mapping, as_logged) as spool:
        sending.require_an_event(spool)
        with progress_bar("Sending") as report:
            sent = asyncio.run(sending.send(spool, topics, speed, report))

    rejected, skipped = sent.rejected.total(), sum(log.skipped for log in spool.logs)
    click.echo(
        f"{sent.events + rejected + skipped:,} read: {sent.events:,} sent to {topics.events}, "
        f"{rejected:,} sent as dead letters, {skipped:,} skipped"
    )
    for cause, count in sent.rejected.most_common():
        click.echo(f"\n{count:,} rejected: {cause}\n  {sent.examples[cause]}")
