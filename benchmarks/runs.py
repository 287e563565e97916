"""Running a simulated game through a few analyses alone, and printing what they scored."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import click

from playpulse.tabular import table_lines
from processors.engine import Engine
from schemas.event_parser import parse_event
from schemas.settings import Analysis
from schemas.settings.load import all_settings, load_settings
from schemas.table import Row

ROWS_BUFFERED = 50_000


def switched_off(but: tuple[str, ...]) -> list[str]:
    """The assignments that switch off all other analyses."""
    switches = [name for name, _ in all_settings() if name.endswith(".enabled")]
    return [f"{name}=false" for name in switches if name.partition(".")[0] not in but]


def only(*analyses: str, assignments: Iterable[str] = ()) -> Analysis:
    return load_settings(assignments=[*switched_off(analyses), *assignments]).analysis()


def rows_of(lines: Iterable[bytes], settings: Analysis, *kinds: type[Row]) -> dict[Any, list[Any]]:
    """Every row of these kinds that the engine emits, replaced ones included."""
    engine, kept = Engine(settings), defaultdict(list)

    def keep() -> None:
        rows = engine.take_rows()
        for kind in kinds:
            kept[kind] += rows.get(kind, [])

    for number, line in enumerate(lines, 1):
        event = parse_event(line)
        engine.process(event, event.ts)
        if number % ROWS_BUFFERED == 0:
            keep()
    keep()
    return kept


def show(title: str, rows: list[dict[str, Any]]) -> None:
    click.echo(title)
    if rows:
        values = [list(row.values()) for row in rows]
        click.echo("\n".join(table_lines(list(rows[0]), values, null="-")))
    click.echo()
