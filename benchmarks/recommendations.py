"""Recommended tasks against the most popular ones, judged on play that the advice never saw.

python -m benchmarks.recommendations [SEED]
"""

import sys
from collections import defaultdict
from statistics import fmean, pstdev
from tempfile import TemporaryDirectory

import orjson

from benchmarks.runs import only, show
from playpulse.reports.game import describe_game
from playpulse.reports.task_advice import SHOWN, rank_tasks, task_evidence
from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.event_parser import parse_event
from schemas.time import DAY, MINUTE
from sinks.store import Store, open_store

SEEN_DAYS, DAYS = 15, 30
LEVELS = range(4, 61, 4)


def play(scenario: Scenario, store: Store) -> dict[int, list[dict]]:
    """Store the first days. Give the later days' tasks by level, each with its `minutes`."""
    engine, later, last_seen = Engine(only("anomalies")), defaultdict(list), {}
    for fields in Game(scenario, keep_truth=False).events():
        event = parse_event(orjson.dumps(fields))
        if event.ts < scenario.start_ms + SEEN_DAYS * DAY:
            engine.process(event, event.ts)
        elif event.type == "task" and event.role != "mentor":
            minutes = (event.ts - last_seen[event.player]) / MINUTE
            later[event.level].append(fields | {"minutes": minutes})
        if event.type in ("task", "presence"):
            last_seen[event.player] = event.ts
    store.insert(engine.take_rows())
    return later


def results(tries: list[dict], everyone: list[dict], flow_state: str) -> dict[str, float]:
    """What each aim is after. For flow: tries that succeed, in the band, on the needed side."""
    gaps = [task["challenge"] - task["level"] for task in everyone]
    usual, reach = fmean(gaps), pstdev(gaps) * (1 if flow_state == "boredom" else -1)
    low, high = sorted((usual, usual + reach))
    return {
        "fast": sum(task["xp"] for task in tries) / sum(task["minutes"] for task in tries),
        "safe": fmean(task["outcome"] == "success" for task in tries),
        "challenge": fmean(task["challenge"] - task["level"] for task in tries),
        "together": fmean("group" in task for task in tries),
        "flow": fmean(
            task["outcome"] == "success" and low <= task["challenge"] - task["level"] <= high
            for task in tries
        ),
    }


def main(seed: int) -> None:
    pairs = defaultdict(list)
    with TemporaryDirectory() as folder, open_store(f"{folder}/store") as store:
        later = play(Scenario(players=1_000, days=DAYS, seed=seed), store)
        game = describe_game(store)
        for level in LEVELS:
            usual, *tasks = task_evidence(store, game, game.servers[0], level)
            near = later[level - 1] + later[level] + later[level + 1]
            for state in ("anxiety", "boredom"):
                for aim, advised in rank_tasks(tasks, usual, state).items():
                    names = [{task.task for task in chosen} for chosen in (advised, tasks[:SHOWN])]
                    tries = [[task for task in near if task["task"] in among] for among in names]
                    if all(tries) and (aim == "flow" or state == "anxiety"):
                        label = f"flow, from {state}" if aim == "flow" else aim
                        pairs[label].append([results(some, near, state)[aim] for some in tries])
    rows = [
        {
            "aim": aim,
            "recommended": fmean(advised for advised, _ in levels),
            "popular": fmean(popular for _, popular in levels),
            "levels won": f"{sum(ours > theirs for ours, theirs in levels)} of {len(levels)}",
        }
        for aim, levels in pairs.items()
    ]
    show(f"Simulated: advice from {SEEN_DAYS} days, judged on the next {DAYS - SEEN_DAYS}", rows)
    if any(row["recommended"] <= row["popular"] for row in rows):
        sys.exit("For some aim the popular tasks do as well")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
