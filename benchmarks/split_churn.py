"""What splitting a real game's world into shards costs the churn model."""

from contextlib import suppress

import click
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.churn.games import ABSENT, FOLDER, GAMES, judged_span, mapping_of
from benchmarks.churn.measures import calibration_error, interval, resampled_aucs
from benchmarks.churn.truth import Due, read_logins, scores_due
from benchmarks.runs import only
from benchmarks.targets import markdown
from playpulse.progress import spooled
from processors.engine import Engine
from schemas.errors import Rejected
from schemas.event import Event
from schemas.event_parser import parse_event
from schemas.shard import Shard
from schemas.tables.churn import ChurnScore
from streams.live.records import partition_of

SHARDS = (1, 2, 4, 8, 16)
COLUMNS = (
    *("Shards", "Players in each", "AUC", "Change, 95% interval", "Calibration error"),
    *("Unscored", "Unscored, whole log"),
)


def read_events(game: str) -> list[Event]:
    events = []
    with spooled([str(FOLDER / f"{game}.csv.gz")], str(mapping_of(game)), False) as spool:
        for record in spool.records():
            with suppress(Rejected):
                events.append(parse_event(record.payload))
    return events


def risks_when_split(events: list[Event], horizon: int, shards: int, due: Due) -> np.ndarray:
    """The risk for each due row; NaN where its shard gave none."""
    click.echo(f"Replaying as {shards} shards", err=True)
    settings, risks = only("churn", assignments=[f"churn.horizon_days={horizon}"]), {}
    for number in range(shards):
        engine = Engine(settings, Shard(number, shards))
        for event in events:
            if partition_of(event.player, shards) == number:
                engine.process(event, event.ts)
        risks |= {(row.player, row.at): row.risk for row in engine.take_rows()[ChurnScore]}
    keys = zip(due.player.tolist(), due.at.tolist(), strict=True)
    return np.array([risks.get(key) for key in keys], float)


@click.command(help=__doc__)
@click.argument("game", type=click.Choice(list(GAMES)), default="forza-horizon-4")
def main(game: str) -> None:
    if not FOLDER.is_dir():
        click.echo(ABSENT)
        return
    horizon, time_format = GAMES[game]
    logins, events = read_logins(FOLDER / f"{game}.csv.gz", time_format), read_events(game)
    due, (start, end) = scores_due(logins, horizon), judged_span(logins, horizon)
    risks = {shards: risks_when_split(events, horizon, shards, due) for shards in SHARDS}
    judged = (due.at >= start) & (due.at <= end)
    common = judged & ~np.isnan(list(risks.values())).any(axis=0)
    players, churned = due.player[common], due.churned[common]
    whole = resampled_aucs(players, churned, risks[1][common])
    rows = [
        (
            str(shards),
            f"{len(logins) / shards:,.0f}",
            f"{roc_auc_score(churned, risk[common]):.4f}",
            interval(resampled_aucs(players, churned, risk[common]) - whole) if shards > 1 else "",
            f"{calibration_error(churned, risk[common]):.3f}",
            f"{np.isnan(risk[judged]).mean():.1%}",
            f"{np.isnan(risk[due.at <= end]).mean():.1%}",
        )
        for shards, risk in risks.items()
    ]
    recency = roc_auc_score(churned, (due.at - due.last_seen)[common])
    title = (
        f"{game} (real data), {horizon} days: {common.sum():,} of {judged.sum():,} due rows were "
        f"scored in every run. Days since last seen has an AUC of {recency:.4f} on them."
    )
    markdown(title, COLUMNS, rows)


if __name__ == "__main__":
    main()
