"""Forecasts and walls on the simulator: `python -m benchmarks.forecasts.simulated [SEED...]`.

Exits 1 unless `best` is within 2% of the best single method's RMSE, its interval covers 75% to 85%,
and all planted walls are found with at most one false one.
"""

import sys
from collections import defaultdict

from benchmarks.forecasts.scores import Scored, compare
from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.event_parser import parse_event
from schemas.settings.load import load_settings
from schemas.tables.forecasts import ForecastRow, SlumpRow
from schemas.tables.walls import WallRow
from schemas.time import DAY

UNUSED = ("groups", "flow", "enjoyment", "sabaf", "anomalies", "churn")


def play(game: Game) -> dict[type, list]:
    settings = load_settings(assignments=[f"{name}.enabled=false" for name in UNUSED])
    engine = Engine(settings.analysis())
    kept: dict[type, list] = {ForecastRow: [], SlumpRow: [], WallRow: []}

    def collect() -> None:
        taken = engine.take_rows()
        for kind, rows in kept.items():
            rows += taken.get(kind, ())

    for number, line in enumerate(game.lines()):
        event = parse_event(line)
        engine.process(event, event.ts)
        if number % 20_000 == 0:
            collect()
    collect()
    return kept


def scored(rows: list[ForecastRow], metric: str) -> list[Scored]:
    levels = defaultdict(dict)
    for row in rows:
        if row.metric == metric and row.actual is not None:
            levels[row.player, row.level][row.method] = row
    result = []
    for methods in levels.values():
        best = methods["best"]
        said = {name: row.predicted for name, row in methods.items()}
        result.append(
            Scored(said | {"last_level": best.previous}, best.low, best.high, best.actual)
        )
    return result


def passes(seed: int) -> bool:
    game = Game(Scenario(players=1_000, days=45, seed=seed), keep_truth=False)
    rows = play(game)
    passed = True
    for metric in ("efficiency", "success"):
        levels = scored(rows[ForecastRow], metric)
        ratio, covered = compare(f"Seed {seed}, {metric}", levels)
        slumps = sum(row.metric == metric for row in rows[SlumpRow])
        print(f"{slumps} slumps\n")
        passed &= ratio <= 1.02 and 0.75 <= covered <= 0.85

    planted, found = set(game.truth.walls), {}
    for wall in rows[WallRow]:
        if wall.level not in found:
            found[wall.level] = wall
            day = (wall.found - game.scenario.start_ms) / DAY
            print(f"Day {day:.1f}, after {wall.players} players: {wall.reason}")
    missed, false = planted - found.keys(), found.keys() - planted
    print(f"Walls planted {sorted(planted)}, missed {sorted(missed)}, false {sorted(false)}\n")
    return passed and not missed and len(false) <= 1


if __name__ == "__main__":
    results = [passes(int(seed)) for seed in sys.argv[1:] or (1, 2, 3)]
    sys.exit(0 if all(results) else 1)
