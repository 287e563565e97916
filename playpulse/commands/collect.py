"""`playpulse collect`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from playpulse.options import with_mapping, with_settings

if TYPE_CHECKING:
    from schemas.settings import Settings


@click.command()
@with_mapping
@click.option("--port", type=click.IntRange(0, 65535), metavar="P", help="Else 8060; 0 for any.")
@with_settings
def collect(settings: Settings, mapping: str | None, port: int | None) -> None:
    """Take events by HTTP, at POST /v1/events, and publish them to Kafka."""
    import uvicorn

    from playpulse.collector.app import create_app
    from playpulse.collector.erasures import Erasures
    from playpulse.collector.listening import listen, url_of
    from playpulse.interruption import interruption
    from playpulse.publishing import open_events
    from streams.bridge.translator import Translator
    from streams.mappings.load import mappings

    limits = settings.collector
    translator = Translator("a request", mappings(mapping)(""))
    with listen(settings, port) as listener:
        config = uvicorn.Config(
            create_app(open_events(settings), translator, limits, Erasures(settings)),
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=round(limits.body_seconds + limits.kafka_seconds) + 2,
        )
        # Having stopped, uvicorn raises the signal again, which would end the process by it.
        with interruption():
            click.echo(f"Collecting at {url_of(listener)}/v1/events")
            uvicorn.Server(config).run([listener])
