"""`playpulse inspect`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from playpulse.options import with_settings
from schemas.errors import PlaypulseError

if TYPE_CHECKING:
    from schemas.settings import Settings


@click.command()
@click.argument("file")
@click.option("--mapping", metavar="FILE|PRESET", help="Try this mapping instead of proposing one.")
@click.option(
    "--save", type=click.Path(path_type=Path), metavar="FILE", help="Write the proposed mapping."
)
@with_settings
def inspect(settings: Settings, file: str, mapping: str | None, save: Path | None) -> None:
    """Show a log's columns, propose a mapping, and say what the log can feed.

    It looks at the first records of FILE, or of the first log in a folder, and stores nothing.
    """
    from playpulse.inspection.report import Inspection
    from streams.logs import find_logs

    inspection = Inspection(next(find_logs([file], mapping, settings=settings)))
    for line in inspection.report():
        click.echo(line)
    if save is not None:
        try:
            with save.open("x", encoding="utf-8") as saved:
                saved.write(inspection.proposal)
        except OSError as error:
            raise PlaypulseError(f"cannot write {save}: {error.strerror}") from None
        click.echo(f"\nSaved the mapping as {save}.", err=True)
