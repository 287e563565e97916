"""Results beside their targets, as Markdown."""

from collections.abc import Sequence

import click


def verdict(met: bool) -> str:
    return "met" if met else "missed"


def markdown(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    click.echo(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")
    click.echo()
