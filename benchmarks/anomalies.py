"""How many planted bots are flagged, and how many people.

python -m benchmarks.anomalies [SEED...]
"""

import sys
from collections import Counter

from benchmarks.runs import only, rows_of, show
from playpulse.simulator import Game, Scenario
from playpulse.simulator.bots import PROGRAMS
from schemas.tables.anomalies import AnomalyRow

TARGET = 0.9


def measure(seed: int) -> dict[str, float | str]:
    """A character counts as found if it was ever flagged."""
    game = Game(Scenario(players=1_000, days=21, seed=seed, bots=30))
    rows = rows_of(game.lines(), only("anomalies"), AnomalyRow)[AnomalyRow]
    flagged = {row.player for row in rows if row.flagged}
    bots = {bot.player: bot.sort for bot in game.truth.bots}
    planted = Counter(bots.values())
    found = Counter(sort for player, sort in bots.items() if player in flagged)
    return {
        "seed": seed,
        "people flagged": len(flagged - bots.keys()),
        "precision": found.total() / len(flagged),
        "recall": found.total() / len(bots),
    } | {sort: f"{found[sort]} of {planted[sort]}" for sort in PROGRAMS}


if __name__ == "__main__":
    results = [measure(int(seed)) for seed in sys.argv[1:] or "456"]
    show("Simulated: 30 bots among 1,000 players, over 21 days", results)
    if any(min(result["precision"], result["recall"]) < TARGET for result in results):
        sys.exit(f"Precision or recall is below {TARGET}")
