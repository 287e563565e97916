"""The Mentoring page's figures, against the stays that a small game was made from."""

from math import expm1, log
from statistics import fmean

import pytest
from scipy.stats import binomtest

from tests.dashboard.company import BOTH_STORES, QUICK, asker, open_either, school
from tests.dashboard.sites import event, fill

either = pytest.fixture(open_either, params=BOTH_STORES, name="either")


@pytest.fixture
def ask(either):
    yield from asker(either)


def within_levels(theirs, peers):
    """Each level's difference of means, weighted as Mantel and Haenszel do."""
    total = weights = 0
    for level in range(2, 8):
        ours, others = ([v for at, v in side if at == level] for side in (theirs, peers))
        if ours and others:
            weight = len(ours) * len(others) / (len(ours) + len(others))
            total, weights = total + weight * (fmean(ours) - fmean(others)), weights + weight
    return total / weights


@pytest.mark.slow
def test_apprentices_who_lead_their_band_of_levels_trail_at_each_level(either, ask):
    events, stays = school()
    fill(either, events, *QUICK)

    def side(role, measure):
        return [
            (level, measure(*rest)) for (_, level), (had, *rest) in stays.items() if had == role
        ]

    summary, answer = ask("mentoring"), ask("mentoring/comparison")
    pooled = {row["segment"]: row["efficiency"] for row in summary["segments"]}
    assert pooled["apprentice"] > 1.25 * pooled["neither"], "the log does not mislead"

    mentors, apprentices = answer["overall"]
    pace, success = apprentices["efficiency"], apprentices["success"]
    logs = [side(role, lambda xp, _: log(xp)) for role in ("apprentice", None)]
    assert pace["value"] == pytest.approx(expm1(within_levels(*logs)))
    assert -0.15 < pace["low"] < -0.1 < pace["high"] < -0.05
    assert (pace["verdict"], pace["players"], pace["stays"]) == ("lower", 35, len(logs[0]))
    shares = [side(role, lambda _, share: share) for role in ("apprentice", None)]
    assert success["value"] == pytest.approx(within_levels(*shares))
    assert success["verdict"] == "unclear"
    assert (mentors["efficiency"]["verdict"], mentors["efficiency"]["players"]) == ("thin", 2)
    assert (answer["band"], answer["bands"][1]) == (7, apprentices | {"level": 1})
    monks = ask("mentoring/comparison", **{"class": "monk"})["overall"][1]["efficiency"]
    assert (monks["verdict"], monks["players"]) == ("thin", 4)
    assert ask("mentoring/comparison", **{"class": "bard"})["overall"] == []

    def growth(*roles):
        return [
            (level, log(stays[who, level + 1][1] / xp))
            for (who, level), (role, xp, _) in stays.items()
            if level < 7 and (role, stays[who, level + 1][0]) == roles
        ]

    moves = {(move["segment"], move["next_segment"]): move for move in answer["moves"]}
    began, usual = growth(None, "apprentice"), growth(None, None)
    assert [moves["neither", to]["steps"] for to in ("apprentice", "neither")] == [
        len(began),
        len(usual),
    ]
    change = moves["neither", "apprentice"]["efficiency"]["value"]
    assert change == pytest.approx(expm1(within_levels(began, usual)))

    levels = {row["level"]: row for row in summary["participation"]}
    learners = sum(level == 6 for level, _ in logs[0])
    for level, count, total in [(6, learners, 70), (70, 0, 1)]:
        expected = binomtest(count, total).proportion_ci(method="wilson")
        assert levels[level]["apprentice_range"] == pytest.approx(list(expected), abs=1e-6)


def test_both_pages_know_of_mentoring_that_one_side_reported(either, ask):
    def told(who, role, partner, tasks):
        return [event(f"01 10:0{n}", who, "task", role=role, partner=partner) for n in range(tasks)]

    events = told("pupil", "apprentice", "quiet", 3) + told("keen", "mentor", "shy", 2)
    events += told("keen", "mentor", "pupil", 4) + told("pupil", "apprentice", "keen", 5)
    events += [event("01 09:00", who) for who in ("quiet", "shy")]
    fill(either, sorted(events, key=lambda one: one["ts"]), *QUICK)

    def partners(player):
        rows = ask("player/mentoring", player=player)
        return [(row["player"], row["role"], row["tasks"]) for row in rows]

    assert partners("quiet") == [("pupil", "apprentice", 3)]
    assert partners("shy") == [("keen", "mentor", 2)]
    assert partners("keen") == [("pupil", "apprentice", 5), ("shy", "apprentice", 2)]
    assert partners("pupil") == [("keen", "mentor", 5), ("quiet", "mentor", 3)]
    assert [edge["tasks"] for edge in ask("mentoring/network")] == [5, 3, 2]
