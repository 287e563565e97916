"""What flow, enjoyment and alignment cost the engine: `python -m benchmarks.flow_costs`."""

from time import process_time

import click

from benchmarks.runs import only, show
from online_models.alignment import Aligner
from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.event_parser import parse_event

ANALYSES = ("none", "flow", "enjoyment", "sabaf")
EARLY_VERDICTS = ("churn.horizon_days=3", "sabaf.min_leavers=10")
"""So that nearly every level-up of a short log is aligned."""
TURN = 2_000


@click.command(help=__doc__)
@click.option("--players", default=600)
@click.option("--days", default=30)
def main(players: int, days: int) -> None:
    # Compiling is no part of the cost.
    Aligner(1, -1, -1, {}).profiles(b"S", [b"S"], [b"S"])
    lines = list(Game(Scenario(players, days), keep_truth=False).lines())
    engines = {name: Engine(only(name, assignments=EARLY_VERDICTS)) for name in ANALYSES}
    seconds = dict.fromkeys(ANALYSES, 0.0)
    # The engines take turns, so a busy machine slows them alike.
    for start in range(0, len(lines), TURN):
        for name, engine in engines.items():
            events = list(map(parse_event, lines[start : start + TURN]))
            began = process_time()
            for event in events:
                engine.process(event, event.ts)
            seconds[name] += process_time() - began
            engine.take_rows()
    rows = [
        {
            "analysis": name,
            "added_us_per_event": (spent - seconds["none"]) / len(lines) * 1e6,
            "times_the_bare_engine": spent / seconds["none"],
        }
        for name, spent in seconds.items()
    ]
    show(f"Simulated, {len(lines):,} events", rows)


if __name__ == "__main__":
    main()
