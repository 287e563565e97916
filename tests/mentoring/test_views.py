from collections import defaultdict

import pytest

from playpulse.simulator import Game, Scenario
from tests.groups.reference import by, check, column_mean, filled_store, known_pairs, mean, pearson

SEGMENTS = {
    (): "neither",
    ("mentor",): "mentor",
    ("apprentice",): "apprentice",
    ("apprentice", "mentor"): "both",
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """A simulated game with two classes, so that each level and class has several players."""
    events = list(Game(Scenario(players=150, days=6, seed=3)).events())
    for number, event in enumerate(events):
        event["class"] = None if event["player"][-1] in "01234" else "monk"
        if "role" in event and number % 20 == 0:
            event["role"] = "mentor"
        if "role" in event and number % 30 == 0:
            event["partner"], event["partner_class"] = f"p{number}", f"c{number % 7}"
    with filled_store(tmp_path_factory.mktemp("views"), events) as both:
        yield both


@pytest.fixture(scope="module")
def levels(filled):
    """Each row of `levels`, with the segment that its events give it."""
    tables, roles = filled[1], defaultdict(set)
    for event in tables["events"]:
        if event["role"]:
            roles[event["player"], event["level"]].add(event["role"])
    return [
        row | {"segment": SEGMENTS[tuple(sorted(roles[row["player"], row["level"]]))]}
        for row in tables["levels"]
    ]


def test_level_roles(filled, levels):
    expected = {(row["player"], row["level"]): {"segment": row["segment"]} for row in levels}
    assert {row["segment"] for row in levels} == set(SEGMENTS.values())
    check(filled[0], "level_roles", "player level", expected)


def test_participation(filled, levels):
    expected = {
        key: {"players": len(rows)}
        | {
            f"{role}_share": mean(row["segment"] in (role, "both") for row in rows)
            for role in ("mentor", "apprentice")
        }
        for key, rows in by(levels, "level", "class").items()
    }
    check(filled[0], "mentoring_participation", "level class", expected)


def test_segments(filled, levels):
    complete = [row for row in levels if row["complete"]]
    expected = {
        key: {"players": len(rows)}
        | {name: column_mean(rows, name) for name in ("efficiency", "success")}
        for key, rows in by(complete, "level", "class", "segment").items()
    }
    check(filled[0], "mentoring_segments", "level class segment", expected)


def test_transitions(filled, levels):
    complete = {(row["player"], row["level"]): row for row in levels if row["complete"]}
    steps = [
        row | {"next": after["segment"], "change": after["efficiency"] - row["efficiency"]}
        for (player, level), row in complete.items()
        if (after := complete.get((player, level + 1)))
    ]
    starts = by(steps, "level", "class", "segment")
    expected = {
        key: {
            "players": len(rows),
            "share": len(rows) / len(starts[key[:3]]),
            "efficiency_change": column_mean(rows, "change"),
        }
        for key, rows in by(steps, "level", "class", "segment", "next").items()
    }
    check(filled[0], "mentoring_transitions", "level class segment next_segment", expected)


def test_diversity(filled, levels):
    complete = {(row["player"], row["level"]): row for row in levels if row["complete"]}
    served = [
        row | complete[key]
        for row in filled[1]["mentoring_levels"]
        if (key := (row["player"], row["level"])) in complete
    ]
    expected = {
        (*key, kind): {
            "players": len(pairs),
            "mean_diversity": mean(x for x, _ in pairs),
            "efficiency": mean(y for _, y in pairs),
            "correlation": pearson(pairs),
        }
        for key, rows in by(served, "level", "class", "role").items()
        for kind in ("character", "class")
        if (pairs := known_pairs(rows, f"{kind}_diversity", "efficiency"))
    }
    assert any(row["correlation"] for row in expected.values())
    check(filled[0], "mentoring_diversity", "level class role diversity", expected)


def test_the_network(filled):
    edges = defaultdict(list)
    for event in filled[1]["events"]:
        if event["role"]:
            sides = [(event["player"], event["level"]), (event["partner"], event["partner_level"])]
            (mentor, high), (apprentice, low) = sides if event["role"] == "mentor" else sides[::-1]
            edges[mentor, apprentice].append({"role": event["role"], "gap": high - low})
    expected = {
        key: {
            "tasks": max(map(len, by(rows, "role").values())),
            "level_gap": column_mean(rows, "gap"),
        }
        for key, rows in edges.items()
    }
    check(filled[0], "mentorships", "mentor apprentice", expected)
