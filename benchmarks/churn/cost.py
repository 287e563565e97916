"""CPU time of a churn score, with its learning, reasons and outcome, at two horizons."""

import gc
import random
import sys
import time

from processors.engine import Engine
from schemas.event import Event
from schemas.settings.load import load_settings
from schemas.tables.churn import ChurnScore
from schemas.time import DAY, MINUTE

START = 1_772_000_000_000
PLAYERS, DAYS, ROUNDS = 100, 120, 5


def logins() -> list[tuple[int, str]]:
    chance, found = random.Random(1), []
    for number in range(PLAYERS):
        day, usual_gap = 0.0, chance.lognormvariate(0, 1)
        while (day := day + chance.expovariate(1 / usual_gap)) < DAYS:
            found.append((START + round(day * DAY), f"p{number}"))
    return sorted(found)


def run(log: list[tuple[int, str]], setting: str) -> tuple[float, int]:
    """Seconds of CPU, and scores."""
    engine = Engine(load_settings(assignments=[setting]).analysis())
    events = [Event(ts, player, "presence", start=ts - 40 * MINUTE) for ts, player in log]
    gc.collect()
    began = time.process_time()
    for event in events:
        engine.process(event, event.ts)
    return time.process_time() - began, len(engine.take_rows().get(ChurnScore, ()))


def main() -> None:
    log = logins()
    settings = ["churn.enabled=false", "churn.horizon_days=7", "churn.horizon_days=30"]
    rounds = [[run(log, setting) for setting in settings] for _ in range(ROUNDS)]
    (without, _), *horizons = map(min, zip(*rounds, strict=True))
    week, month = ((seconds - without) / scores * 1e6 for seconds, scores in horizons)
    print(f"a score: {week:.0f} µs at 7 days, {month:.0f} µs at 30; ratio {month / week:.2f}")
    if month > 2 * week:
        sys.exit("a score at 30 days costs over twice what it does at 7")


if __name__ == "__main__":
    main()
