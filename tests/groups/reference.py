"""Checking a view against the same report worked out in plain Python."""

from collections import defaultdict
from contextlib import contextmanager
from statistics import correlation, fmean

import pytest

from playpulse.simulator import Game, Scenario
from sinks.store import open_store
from tests.driving import Run

OTHERS_OFF = [f"{name}.enabled=false" for name in ("churn", "flow", "enjoyment", "sabaf")]


@contextmanager
def filled_store(folder, events):
    """A store with these events' rows, and the same rows as lists of dicts by table."""
    with open_store(str(folder / "store")) as store:
        store.insert(Run(*OTHERS_OFF).feed(events).engine.take_rows())
        yield store, Run(*OTHERS_OFF).feed(events).tables()


def simulated():
    return list(Game(Scenario(players=120, days=5, seed=3, servers=2)).events())


def by(rows, *names):
    found = defaultdict(list)
    for row in rows:
        found[tuple(row[name] for name in names)].append(row)
    return found


def mean(values):
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def column_mean(rows, name):
    return mean(row[name] for row in rows)


def known_pairs(rows, x, y):
    return [(row[x], row[y]) for row in rows if None not in (row[x], row[y])]


def pearson(pairs):
    columns = list(zip(*pairs, strict=True))
    return correlation(*columns) if all(len(set(column)) > 1 for column in columns) else None


def check(store, view, key, expected):
    """The view has exactly the keys of `expected`, each once, and these values under them."""
    found = by(store.query(f"SELECT * FROM {view}").dicts(), *key.split())
    assert expected
    assert found.keys() == expected.keys()
    for name, wanted in expected.items():
        (row,) = found[name]
        for column, value in wanted.items():
            close = pytest.approx(value, abs=1e-6, rel=1e-6) if isinstance(value, float) else value
            assert row[column] == close, (name, column)
    # JSON shows NaN as null, so only ClickHouse can tell the two apart.
    texts = store.query(f"SELECT toString(tuple(*)) FROM {view}").rows
    assert not [text for (text,) in texts if ",nan" in text or "inf," in text or "inf)" in text]
