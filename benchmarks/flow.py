"""How well flow states match the simulator's planted spells: `python -m benchmarks.flow`."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import click
import orjson

from benchmarks.runs import only, rows_of, show
from playpulse.simulator import Game, Scenario
from playpulse.simulator.truth import TrueFlow
from schemas.tables.flow import FlowRow
from schemas.time import to_millis

STATES = ("flow", "boredom", "anxiety")
Tasks = Counter[tuple[str, str, str | None]]
"""Tasks by planted cause, planted state and the state that the player had after the task."""


def compare(game: Game, without: str | None = None) -> tuple[Tasks, Tasks]:
    """All tasks, and those after the first 20 of their spell. `without` is a field to withhold."""
    times = defaultdict(list)

    def lines() -> Iterator[bytes]:
        for event in game.events():
            if "task" in event:
                times[event["player"]].append(to_millis(datetime.fromisoformat(event["ts"])))
            yield orjson.dumps({name: value for name, value in event.items() if name != without})

    settings, changes = only("flow"), defaultdict(list)
    for row in rows_of(lines(), settings, FlowRow)[FlowRow]:
        changes[row.player].append(row)
    every, settled = Counter(), Counter()
    for spell in game.truth.flow:
        states = _states(spell, times[spell.player], changes[spell.player])
        cells = [(spell.cause, spell.state, state) for state in states]
        every.update(cells)
        settled.update(cells[settings.flow.tasks :])
    return every, settled


def _states(spell: TrueFlow, times: list[int], changes: list[FlowRow]) -> Iterator[str | None]:
    for ts in times[bisect_right(times, spell.start - 1) : bisect_right(times, spell.end)]:
        known = bisect_right(changes, ts, key=lambda row: row.at)
        yield changes[known - 1].state if known else None


def by_cause(tasks: Tasks) -> list[dict[str, Any]]:
    rows = []
    for cause, planted in sorted({cell[:2] for cell in tasks}):
        total = sum(count for cell, count in tasks.items() if cell[0] == cause)
        shares = {str(s).lower(): tasks[cause, planted, s] / total for s in (*STATES, None)}
        rows.append({"planted": planted, "cause": cause, "tasks": total, **shares})
    return rows


def by_state(tasks: Tasks) -> list[dict[str, Any]]:
    """Over the tasks at which the player had a state."""
    rows = []
    for state in STATES:
        right = sum(n for (_, planted, found), n in tasks.items() if planted == found == state)
        said = sum(n for (_, _, found), n in tasks.items() if found == state)
        true = sum(n for (_, planted, found), n in tasks.items() if planted == state and found)
        rows.append(
            {
                "state": state,
                "planted_share": true / sum(n for cell, n in tasks.items() if cell[2]),
                "precision": right / said if said else None,
                "recall": right / true if true else None,
            }
        )
    return rows


@click.command(help=__doc__)
@click.option("--players", default=1_000)
@click.option("--days", default=45)
@click.option("--seed", default=1)
@click.option("--without", type=click.Choice(["challenge", "level"]), help="Withhold this field.")
def main(players: int, days: int, seed: int, without: str | None) -> None:
    every, settled = compare(Game(Scenario(players, days, seed)), without)
    show("Simulated: the state after each task, by planted spell", by_cause(every))
    show("The same, leaving out each spell's first 20 tasks", by_cause(settled))
    show("Over all tasks with a state", by_state(every))


if __name__ == "__main__":
    main()
