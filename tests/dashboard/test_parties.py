"""Parties, their figures, and who is recommended to them."""

from itertools import combinations
from math import sqrt
from statistics import correlation, fmean, stdev

import pytest
from scipy.stats import binomtest, t

from processors.play.groups.indices import party_id
from tests.dashboard.company import BOTH_STORES, DAY, QUICK, asker, guild, open_either, seen, task
from tests.dashboard.sites import fill
from tests.driving import at

either = pytest.fixture(open_either, params=BOTH_STORES, name="either")


@pytest.fixture
def ask(either):
    yield from asker(either)


@pytest.mark.slow
def test_parties_of_a_log_of_years_sort_by_their_dates_and_give_intervals(either, ask):
    paces = [100, 140, 90, 130]
    events = task("ab", 0, paces[0], level=5) + seen("wxyz", 1)
    for number, (pace, dead) in enumerate(zip(paces[1:], ["", "ab", ""], strict=True), 1):
        events += task("ab", 400 * number * DAY, pace, dead, level=5)
        events += seen("wxyz", 400 * number * DAY + 10)
    end = 1_500 * DAY
    events += seen("wxyz", end - 10) + task("ac", end, 50) + task("ac", end + DAY, 70)
    events += task("cde", end + 2 * DAY, 20) + seen("a", end + 3 * DAY, level=9)
    fill(either, [*events, *seen("wxyz", end + 3 * DAY)], *QUICK)

    def listed(path="parties", **params):
        return ["".join(row["roster"]) for row in ask(path, **params)]

    assert listed() == ["ac", "cde"]
    assert listed(all_time=True, sort="span") == ["ab", "ac", "cde"]
    assert listed(all_time=True, sort="first") == ["cde", "ac", "ab"]
    assert listed(all_time=True, sort="first", order="asc", offset=1) == ["ac", "cde"]
    assert listed(all_time=True, sort="last", q="c") == ["cde", "ac"]
    assert listed("player/parties", player="a") == ["ab", "ac"]
    assert listed("player/parties", player="w") == []
    assert listed(days=1_100, sort="first", order="asc") == ["ab", "ac", "cde"]
    assert ask("parties", days=1_100, q="b")[0]["tasks"] == 2
    assert "not both" in ask("parties", 422, all_time=True, days=7)["detail"]
    assert ask("parties", 422, sort="tasks; --")["detail"].startswith("sort:")

    old = ask("parties", all_time=True)[0]
    assert (old["first"][:10], old["span"]) == ("2026-03-01", 1_200 * DAY * 60)
    assert (old["efficiency"], old["member_efficiency"]) == (2 * fmean(paces), fmean(paces))
    expected = t.interval(0.95, 3, fmean(paces), stdev(paces) / 2)
    assert old["member_efficiency_range"] == pytest.approx(list(expected))
    assert old["success_range"] == pytest.approx(
        list(binomtest(3, 4).proportion_ci(0.95, "wilson"))
    )

    party = ask("party", party=old["party"])
    assert {name: party[name] for name in old.keys() & party.keys() - {"roster"}}.items() <= (
        old.items()
    )
    assert [who["level"] for who in party["roster"]] == [9, 5]
    assert (party["level_diversity"], party["recent"][0]["level_diversity"]) == (4, 0)


def test_large_groups_are_slower_only_because_they_play_at_low_levels(either, ask):
    usual = {5: 110, 50: 1_100}
    played = [("ab", 5, 100), ("cde", 5, 114), ("cde", 5, 116), ("fg", 50, 1_000)]
    played += [("hi", 50, 1_100), ("jkl", 50, 1_200)]
    events = [
        event
        for number, (members, level, pace) in enumerate(played)
        for event in task(members, 10 * number, pace, level=level)
    ]
    fill(either, events, *QUICK)
    pairs, trios = ask("groups/sizes")
    assert pairs["member_efficiency"] > 1.5 * trios["member_efficiency"]
    ratio = 2_200 / 2_310
    assert pairs["relative_efficiency"] == pytest.approx(ratio)
    assert trios["relative_efficiency"] == pytest.approx(1_430 / 1_320)
    squares = sum((pace - ratio * usual[at]) ** 2 for who, at, pace in played if len(who) == 2)
    expected = t.interval(0.95, 2, ratio, sqrt(squares * 3 / 2) / 2_310)
    assert pairs["relative_efficiency_range"] == pytest.approx(list(expected))
    assert (trios["tasks"], trios["parties"]) == (3, 2)

    rows = {(row["input"], row["outcome"]): row for row in ask("groups/correlations")}
    sizes, paces = zip(*((len(who), pace / usual[at]) for who, at, pace in played), strict=True)
    by_size = rows["size", "relative_efficiency"]
    assert by_size["tasks"] == 6
    assert by_size["correlation"] == pytest.approx(correlation(sizes, paces))


@pytest.mark.slow
def test_only_players_who_are_still_there_and_who_would_help_are_invited(either, ask):
    fill(either, guild(), *QUICK, "churn.horizon_days=2")
    pair = ["ann", "bo"]

    def pace(members):
        predicted = ask("groups/line-up", member=members)["predictions"]["efficiency"]["predicted"]
        return predicted / len(members)

    ranked = ask("groups/candidates", member=pair)["candidates"]
    gains = {row["player"]: row["member_gain"] for row in ranked}
    assert gains == pytest.approx(
        {who: pace([*pair, who]) - pace(pair) for who in ("star", "cy", "di", "dud")}
    )
    assert list(gains) == sorted(gains, key=gains.get, reverse=True)
    assert gains["star"] > 0 > gains["dud"]
    invited = [row["player"] for row in ask("recommendations/candidates", member=pair)]
    assert invited == [who for who in gains if gains[who] > 0]
    by_party = ask("recommendations/candidates", party=party_id(pair))
    assert [row["player"] for row in by_party] == invited

    for who in ("quitter", "idler"):
        (found,) = ask("groups/candidates", member=pair, q=who)["candidates"]
        assert (found["obstacle"], found["member_gain"] > 0) == ("gone", True)

    (veteran,) = ask("groups/candidates", member=pair, q="veteran")["candidates"]
    assert veteran["obstacle"] == "level"

    assert "has no party 'x'" in ask("groups/candidates", 404, party="x")["detail"]
    assert "not both" in ask("groups/candidates", 422, party="x", member=pair)["detail"]
    assert "one or more" in ask("recommendations/candidates", 422)["detail"]
    for path in ("groups/shared", "groups/line-up", "groups/candidates", "recommendations/tasks"):
        assert "has no player 'x'" in ask(path, 404, member=["ann", "x"])["detail"]


def test_a_large_raid_is_not_offered_its_own_members_and_hears_why_nothing_is_predicted(
    either, ask
):
    raid = [f"r{number:02}" for number in range(70)]
    events = [one for n, who in enumerate(raid) for one in seen([who], 0, level=1 + n % 7)]
    fill(either, events + task(raid, 5) + seen(["new", *raid[:4]], 60), *QUICK)
    party = ask("party", party=party_id(raid))
    gaps = [abs(a["level"] - b["level"]) for a, b in combinations(party["roster"], 2)]
    assert (len(party["roster"]), party["level_diversity"]) == (70, pytest.approx(fmean(gaps)))
    ranking = ask("groups/candidates", party=party_id(raid), outcome="success")
    assert ([row["player"] for row in ranking["candidates"]], ranking["size"]) == (["new"], 71)
    lacking = ask("groups/line-up", member=raid[:2])["lacking"]
    assert "learnt 1 of 50" in lacking["success"]
    assert "`xp`" in lacking["efficiency"]
    assert ranking["lacking"] == lacking["success"]
    assert ask("recommendations/candidates", party=party_id(raid)) == []


def test_a_mentor_who_has_cancelled_is_recommended_again_once_they_return(either, ask):
    events = seen(["me"], 0, level=1) + seen(["left", "back", "stayed"], 0, level=30)
    for mentor in ("left", "back", "stayed"):
        lesson = {"ts": at(1), "player": f"of {mentor}", "task": "t", "outcome": "success"}
        events.append(lesson | {"role": "apprentice", "partner": mentor})
    events += [{"ts": at(2), "player": who, "type": "cancel"} for who in ("left", "back")]
    fill(either, events + seen(["back", *"wxyz"], 120), *QUICK)
    mentors = ask("recommendations/mentors", player="me")
    assert [row["player"] for row in mentors] == ["back", "stayed"]
    assert mentors[0]["success_range"] == pytest.approx(
        list(binomtest(1, 1).proportion_ci(method="wilson"))
    )


def test_a_flag_is_found_behind_any_number_of_ordinary_scores(either, ask):
    fill(either, seen("ab", 0), *QUICK)
    either.execute(
        "INSERT INTO anomalies_data (server, player, at, score, flagged, reason) "
        "SELECT 'main', 'a', toDateTime(number * 60), number, number < 2, 'never sleeps' "
        "FROM numbers(302)"
    )
    flag = ask("player/flag", player="a")
    assert (flag["score"], flag["flags"], flag["ordinary_since"]) == (1, 2, 300)
    assert ask("player/flag", player="b") is None
