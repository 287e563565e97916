"""`playpulse experiments`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from playpulse.options import with_settings

if TYPE_CHECKING:
    from playpulse.experiments.effects import Effect, Effects
    from schemas.settings import Settings

VERDICTS = {
    "too_few": "Too few windows are over to say anything.",
    "ratio_mismatch": "The arms are not in the planned ratio, so no effect is given.",
    "unclear": "No difference in the return rate is shown.",
    "more_return": "More of the treated returned.",
    "fewer_return": "Fewer of the treated returned.",
}
NO_CONTROL = (
    "No rule with a holdout has enrolled anyone, and without a control nothing is measured."
)
NOT_DELIVERED = (
    "This store was replayed, so no alert was delivered and both arms got nothing.\n"
    "What follows is an A/A test: any difference is chance.\n"
)


@click.command()
@click.option(
    "--points",
    type=click.IntRange(1, 99),
    default=5,
    show_default=True,
    help="The rise in the return rate, in percentage points, that is worth finding.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@with_settings
def experiments(settings: Settings, points: int, as_json: bool) -> None:
    """Show what each rule with a holdout did to return and revenue, with 95% intervals."""
    import msgspec

    from playpulse.experiments.effects import measure_effects
    from playpulse.reports.game import describe_game
    from sinks.store import open_store

    with open_store(settings.store, create=False) as store:
        found = measure_effects(store.read_only(), describe_game(store), points / 100)
    if as_json:
        click.echo(msgspec.json.encode(found))
    elif not found.experiments:
        click.echo(NO_CONTROL)
    else:
        if not found.delivered:
            click.secho(NOT_DELIVERED, bold=True)
        for effect in found.experiments:
            _print(effect, found)


def _print(effect: Effect, found: Effects) -> None:
    from playpulse.tabular import table_lines

    click.secho(
        f"{effect.experiment}: since {effect.started[:10]}, {effect.holdout * 100:g}% held out, "
        f"over {effect.window_days:g} days from each person's first alert",
        bold=True,
    )
    arms = (effect.treated, effect.held_out)
    rates = [None if arm.return_rate is None else 100 * arm.return_rate for arm in arms]
    rows: list[list[object]] = [
        ["enrolled", *(arm.enrolled for arm in arms), ""],
        ["window over", *(arm.measured for arm in arms), ""],
    ]
    for label, values, change, scale, digits in (
        ("returned, %", rates, effect.return_rate, 100, 1),
        (f"{found.currency} a person", [arm.revenue for arm in arms], effect.revenue, 1, 2),
    ):
        shown = [None if value is None else round(value, digits) for value in values]
        figures = (change.estimate, change.low, change.high) if change else ()
        signed = [f"{figure * scale:+.{digits}f}" for figure in figures]
        rows.append([label, *shown, "{} ({} to {})".format(*signed) if signed else None])
    click.echo("\n".join(table_lines(["", "treated", "held out", "difference"], rows, null="-")))
    click.echo(f"{VERDICTS[effect.verdict]} Sample ratio: p = {effect.ratio_p_value:.2g}.")
    amount = (
        f"{effect.more_needed:,} more people are needed"
        if effect.more_needed
        else "Enough are enrolled"
    )
    click.echo(f"{amount} to find a rise of {found.lift * 100:g} points four times in five.\n")
