"""What alignment adds over letter counts, on the simulator: `python -m benchmarks.alignment`."""

from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.runs import only, rows_of, show
from playpulse.evaluation.sabaf import verdicts_before
from playpulse.simulator import Game, Scenario
from schemas.tables.sabaf import VerdictRow
from schemas.time import DAY
from sinks.store import open_store

RESAMPLES = 300
LEVEL_RANGES = {"all": (0, 70), "1-9": (1, 9), "10-19": (10, 19), "20-69": (20, 69)}


def compare(name: str, rows: list[VerdictRow]) -> dict[str, Any]:
    """Both methods' rates and AUCs, and a 95% interval for the AUCs' difference, by player."""
    left = np.array([row.outcome == "left" for row in rows])
    verdicts, baselines = np.array([(row.verdict, row.baseline) for row in rows]).T
    margins, counts = np.array([(row.margin, row.baseline_margin) for row in rows]).T
    players, owner = np.unique([row.player for row in rows], return_inverse=True)
    rng, gains = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(rng.integers(len(players), size=len(players)), minlength=len(players))
        ours, theirs = (
            roc_auc_score(left, m, sample_weight=drawn[owner]) for m in (margins, counts)
        )
        gains.append(ours - theirs)
    return {
        "levels": name,
        "leavers": int(left.sum()),
        "stayers": int((~left).sum()),
        "found": float(np.mean(verdicts[left] == "leaver")),
        "counts_found": float(np.mean(baselines[left] == "leaver")),
        "false_alarms": float(np.mean(verdicts[~left] == "leaver")),
        "counts_false_alarms": float(np.mean(baselines[~left] == "leaver")),
        "auc": roc_auc_score(left, margins),
        "counts_auc": roc_auc_score(left, counts),
        "auc_gain": "{:+.3f} to {:+.3f}".format(*np.nanpercentile(gains, [2.5, 97.5])),
    }


@click.command(help=__doc__)
@click.option("--players", default=4_000)
@click.option("--days", default=120)
@click.option("--seed", default=1)
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE")
def main(players: int, days: int, seed: int, assignments: tuple[str, ...]) -> None:
    game = Game(Scenario(players, days, seed), keep_truth=False)
    settings = only("sabaf", assignments=assignments)
    rows = rows_of(game.lines(), settings, VerdictRow)
    # Of the levels finished in the last horizon only the stayers are known yet.
    cut = game.scenario.end_ms - settings.churn.horizon_days * DAY
    early = [row for row in rows[VerdictRow] if row.at < cut]
    with TemporaryDirectory() as folder, open_store(folder) as store:
        store.insert({VerdictRow: early})
        overall = verdicts_before(store, cut)[0]
    show(f"Simulated. {overall.note}", overall.rows)

    judged = [row for row in early if row.verdict and row.outcome in ("left", "stayed")]
    ranges = []
    for name, (lowest, highest) in LEVEL_RANGES.items():
        part = [row for row in judged if lowest <= row.level <= highest]
        if len({row.outcome for row in part}) == 2:
            ranges.append(compare(name, part))
    show("By finished level, beside letter counts", ranges)


if __name__ == "__main__":
    main()
