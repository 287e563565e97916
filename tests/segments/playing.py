"""Small logs with known answers."""

from tests.driving import Run, at

OTHERS_OFF = [f"{name}.enabled=false" for name in ("churn", "sabaf", "forecasts", "enjoyment")]


def session(player, minute, tasks=30, pace=2.0, xp=100, names=10, **fields):
    """A login, then a task every `pace` minutes, going round so many names."""
    who = {"player": player, "level": 10} | fields
    done = {"outcome": "success", "xp": xp}
    return [{"ts": at(minute), "type": "presence"} | who] + [
        {"ts": at(minute + pace * (number + 1)), "task": f"task{number % names}"} | done | who
        for number in range(tasks)
    ]


def run(events, *assignments):
    return Run(*OTHERS_OFF, *assignments).feed(sorted(events, key=lambda event: event["ts"]))


def fill(store, events, *assignments):
    """Twice, as after a recovery: nothing may count a row that is stored again."""
    rows = run(events, *assignments).engine.take_rows()
    store.execute("SYSTEM STOP MERGES events_data")
    store.insert(rows)
    store.insert(rows)
