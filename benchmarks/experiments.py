"""`python -m benchmarks.experiments [RUNS]`: do the measured intervals cover a planted effect?"""

import sys
import tempfile
from statistics import fmean

from benchmarks.experiments_game import Game
from playpulse.experiments.effects import Effect, measure_effects
from playpulse.reports.game import describe_game
from schemas.event import Event
from schemas.tables.alerts import Alert
from schemas.tables.experiments import ExperimentRow
from schemas.tables.players import PlayerRow
from schemas.tables.sessions import SessionRow
from sinks.store import Store, open_store

PULL = 0.25
LEAST_COVERED, MOST_FALSE = 0.9, 0.1


def measure(store: Store, games: list[Game]) -> list[Effect]:
    """Each game is a server with a rule of its own, so one store holds them all."""
    for game in games:
        rows = game.play().take_rows()
        store.insert({k: rows[k] for k in (Alert, ExperimentRow, PlayerRow, SessionRow, Event)})
    found = {e.rule: e for e in measure_effects(store, describe_game(store)).experiments}
    return [found[game.rule] for game in games]


def covered(effects: list[Effect], outcome: str, truth: float) -> float:
    """A run that gives no interval counts as a miss."""
    intervals = [getattr(effect, outcome) for effect in effects]
    return fmean(bool(found and found.low <= truth <= found.high) for found in intervals)


def main(runs: int = 50) -> bool:
    planted = [Game(seed, PULL) for seed in range(runs)]
    idle = [Game(seed, 0.0) for seed in range(runs, 2 * runs)]
    with tempfile.TemporaryDirectory() as folder, open_store(folder) as store:
        effects = measure(store, planted + idle)
    helped, unhelped = effects[:runs], effects[runs:]
    gains = [gain for game in planted for gain in game.gains.values()]
    size = fmean(effect.treated.measured + effect.held_out.measured for effect in effects)
    print(f"Simulated: {runs} runs with an effect and {runs} without, {size:.0f} people in each")
    met = True
    for place, outcome in enumerate(("return_rate", "revenue")):
        truth = fmean(gain[place] for gain in gains)
        estimate = fmean(found.estimate for e in helped if (found := getattr(e, outcome)))
        share, false = covered(helped, outcome, truth), 1 - covered(unhelped, outcome, 0)
        print(
            f"{outcome}: planted {truth:+.3f}, mean estimate {estimate:+.3f}, "
            f"covered in {share:.0%}; with no effect, significant in {false:.0%}"
        )
        met &= share >= LEAST_COVERED and false <= MOST_FALSE + 1e-9
    print(
        f"The planted effect was found in {fmean(e.verdict == 'more_return' for e in helped):.0%}"
    )
    return met


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else "A target was missed.")
