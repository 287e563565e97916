"""The group analysis on simulated logs: tasks recovered without `group`, and what it costs.

python -m benchmarks.groups [PLAYERS [DAYS]]
"""

import gc
import sys
from time import process_time

import msgspec

from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.event import Event
from schemas.event_parser import parse_event
from schemas.settings.load import load_settings
from schemas.tables.groups import GroupTaskRow
from schemas.time import MINUTE

OTHERS = ("mentoring", "flow", "enjoyment", "sabaf", "churn")
ROUNDS = 3


def run(events: list[Event], *, groups: bool = True) -> tuple[float, list[GroupTaskRow]]:
    """CPU seconds and group tasks, from an engine with only sessions and levels beside groups."""
    switches = [f"{name}.enabled=false" for name in (*OTHERS, *(() if groups else ("groups",)))]
    engine = Engine(load_settings(assignments=switches).analysis())
    gc.collect()
    gc.freeze()
    began = process_time()
    for event in events:
        engine.process(event, event.ts)
    rows = engine.take_rows().get(GroupTaskRow, [])
    return process_time() - began, [row for row in rows if isinstance(row, GroupTaskRow)]


def crowd(size: int, events: int = 40_000) -> list[Event]:
    """One group of this size, which finishes a task every minute."""
    start = Scenario().start_ms
    return [
        Event(start + n // size * MINUTE, f"p{n % size}", group="g", level=n % size, xp=1.0)
        for n in range(events)
    ]


def main(players: int = 1_000, days: int = 10) -> None:
    game = Game(Scenario(players=players, days=days))
    events = [parse_event(line) for line in game.lines()]
    true = {
        (task.task, task.end, tuple(sorted(task.members)), tuple(sorted(task.dead)))
        for task in game.truth.group_tasks
    }
    _, rows = run([msgspec.structs.replace(event, group=None) for event in events])
    found = true.intersection((row.task, row.end, row.members, row.dead) for row in rows)
    print(f"without `group`: {len(found):,} of {len(true):,} tasks, {len(found) / len(true):.2%}")

    rounds = [(run(events)[0], run(events, groups=False)[0]) for _ in range(ROUNDS)]
    on, off = map(min, zip(*rounds, strict=True))
    each = (on - off) / sum(event.group is not None for event in events)
    print(f"{each * 1e6:.1f} µs a member's event; {on / off:.2f} times sessions and levels alone")

    large, small = (min(run(crowd(size))[0] for _ in range(ROUNDS)) for size in (5_000, 100))
    print(f"an event in a group of 5,000 costs {large / small:.2f} times one in a group of 100")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
