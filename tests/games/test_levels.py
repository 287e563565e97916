"""Play counts at the level, season and tags that its event names."""

import csv
import gzip
from collections import Counter, defaultdict
from random import Random

import pytest

from playpulse.reports.funnel import funnel
from tests.cli import ROOT, query, replay
from tests.dashboard.sites import fill
from tests.driving import Run
from tests.games.logs import LEAN, event, simulated

WON, LOST = {"outcome": "success"}, {"outcome": "failure"}


def table(store, sql):
    return [tuple(row) for row in store.query(sql).rows]


@pytest.mark.slow
def test_going_back_adds_to_a_levels_totals_but_not_to_its_first_visit(store):
    plays = [(1, WON), (2, LOST), (2, WON), (3, LOST), (2, LOST), (2, LOST), (3, WON), (4, LOST)]
    fill(store, [event(n, level=level, xp=10, **end) for n, (level, end) in enumerate(plays)])
    totals = table(
        store, "SELECT level, tasks, successes, seconds, complete FROM levels ORDER BY 1"
    )
    assert totals == [
        (1, 1, 1, 0, False),
        (2, 4, 1, 240, True),
        (3, 2, 1, 120, True),
        (4, 1, 0, 60, False),
    ]
    firsts = table(
        store, "SELECT level, seconds, success FROM first_visits WHERE complete ORDER BY 1"
    )
    assert firsts == [(2, 120, 0.5), (3, 120, 0.5)]
    scored = "SELECT level, actual FROM forecasts WHERE method = 'best' AND metric = 'success'"
    assert table(store, f"{scored} AND actual IS NOT NULL ORDER BY 1") == [(3, 0.5)]


def test_indices_are_over_all_visits(store):
    events = [
        event(0, type="presence", level=1),
        event(4, level=1, task="wolf", challenge=1, **LOST),
        event(5, level=2),
        event(11, level=1, task="wolf", xp=100, challenge=4, **WON),
        event(16, level=1, task="quest", xp=200, challenge=7, group_size=3, **WON),
    ]
    fill(store, events)
    (row,) = store.query("SELECT * FROM levels WHERE level = 1").dicts()
    assert (row["seconds"], row["efficiency"], row["mean_challenge"]) == (900, 20, 4)
    assert (row["mean_group_size"], row["tasks_by_kind"]) == (3, {"": 3})
    assert row["adjusted_efficiency"] == pytest.approx(250 / 15)


def test_one_absurd_level_is_not_for_good():
    run = Run().feed(event(n, level=level) for n, level in enumerate([5, 999, 6, 7, 8]))
    player = run.row("players")
    assert (player["level"], player["highest_level"]) == (8, 999)
    assert [row["level"] for row in run.rows("levels", complete=True)] == [6, 7]


@pytest.mark.slow
def test_each_season_has_its_own_levels_and_a_leaver_left_at_the_furthest_of_their_last(api):
    day = 24 * 60
    events = [
        event(0, level=30, season=1, **WON),
        event(day, type="login", season=2),
        event(day + 1, level=1, **WON),
        event(day + 2, level=2, **LOST),
        event(2 * day, level=2, **LOST),
        event(2 * day + 1, level=1, **WON),
        event(2 * day + 2, type="cancel"),
    ]
    ask = api(events)

    def steps(season):
        fields = "place", "attempts", "completed", "left_here", "moved_on"
        return [tuple(map(step.get, fields)) for step in ask("design/funnel", season=season)]

    assert ask("design/seasons") == ["2", "1"]
    assert steps("1") == [(30, 1, 0, 0, 1)]
    assert steps("2") == [(1, 2, 1, 0, 0), (2, 2, 0, 1, 0)]
    assert [level["level"] for level in ask("design/curve", season="2")] == [1]
    assert ask("design/curve", season="1") == []
    assert [row["level"] for row in ask("player/forecast", player="A")["levels"]] == [2]
    assert ask("player/forecast", player="A", season="1")["levels"] == []


@pytest.mark.parametrize("by", ["level", "task"])
def test_a_split_by_build_shows_a_broken_stage_as_broken(store, by):
    stage = {"level": 7, "task": "stage_07"}
    events = [
        event(0, type="login", tags={"build": "1.0"}),
        *(event(minute, **stage, **WON) for minute in (1, 2, 3)),
        event(4, type="other", tags={"build": "1.1"}),
        event(5, **stage, **LOST),
    ]
    fill(store, events)
    steps = funnel(store, by, split="tag:build")
    assert [(s.segment, s.attempts, s.success) for s in steps] == [("1.0", 3, 1), ("1.1", 1, 0)]
    assert [step.success for step in funnel(store, by, tags={"build": "1.1"})] == [0]
    assert [(step.reached, step.attempts) for step in funnel(store, by)] == [(1, 4)]


def test_a_first_visit_stays_whole_when_the_tags_change_in_it(store):
    events = [event(0, level=1), event(1, level=2, tags={"build": "1"})]
    events += [event(3, level=2, tags={"build": "2"}), event(4, level=1), event(9, level=3)]
    fill(store, events)
    assert table(store, "SELECT level, seconds FROM first_visits WHERE complete") == [(2, 180)]


def test_any_wandering_equals_a_direct_count(store):
    rng, events, expected = Random(1), [], defaultdict(Counter)
    for player in "ABCDEF":
        season, build, level = "1", "1", 1
        for minute in range(150):
            season = rng.choice("12") if rng.random() < 0.05 else season
            build = rng.choice("123") if rng.random() < 0.1 else build
            level = rng.choice([level, level, level + 1, rng.randint(1, 12)])
            fields = {"season": season, "level": level, "tags": {"build": build}}
            events.append(event(minute, player, xp=3, **fields))
            expected[player, season, level, build].update(tasks=1, seconds=60 * (minute > 0))
    fill(store, sorted(events, key=lambda each: each["ts"]))
    sql = "SELECT player, season, level, tags['build'], sum(tasks), sum(seconds) FROM level_parts"
    found = {row[:4]: row[4:] for row in table(store, f"{sql} GROUP BY ALL")}
    assert found == {key: (sums["tasks"], sums["seconds"]) for key, sums in expected.items()}


@pytest.mark.slow
def test_the_casual_games_stages_and_walls_equal_its_truth(store):
    events, truth = simulated(game="casual", players=500, days=26)
    fill(store, events, *LEAN, "churn.enabled=false")
    expected = {
        (s.season, s.stage, s.build): (s.attempts, s.successes) for s in truth.stages.values()
    }
    for by in ("level", "task"):
        found = {
            (season, int(str(step.place).removeprefix("stage_")), step.segment): (
                step.attempts,
                round(step.attempts * step.success),
            )
            for season in "12"
            for step in funnel(store, by, split="tag:build", season=season)
        }
        assert found == expected
    walls = table(store, "SELECT season, level FROM walls WHERE unit = 'level'")
    assert {("1", truth.walls[0]), ("2", truth.walls[0])} <= set(walls)
    assert {level for _, level in walls} <= set(truth.walls)


@pytest.mark.slow
def test_state_is_bounded_over_5000_levels_and_100_seasons():
    def own_bytes():
        return sum(len(value) for key, value in run.restart().saved.items() if key.endswith('"A"]'))

    run, rng = Run(), Random(2)
    run.feed(event(n / 60, season=1, level=2 * n, xp=1, **WON) for n in range(5_000))
    early = own_bytes()
    run.feed(
        event(100 + n / 60, season=2 + n // 50, level=rng.randrange(5_000), xp=1, **WON)
        for n in range(5_000)
    )
    assert early < 3_000
    assert own_bytes() < 5_000
    assert sum(row["tasks"] for row in run.rows("levels")) == 10_000


@pytest.mark.slow
def test_every_level_of_a_real_puzzle_game_equals_a_direct_count(real_data, tmp_path):
    log, attempts, wins = real_data / "flash-recall.csv.gz", Counter(), Counter()
    with gzip.open(log, "rt") as text:
        for row in csv.DictReader(text):
            attempts[int(row["level_number"])] += 1
            wins[int(row["level_number"])] += row["passed"] == "True"
    replay(
        log, "--mapping", ROOT / "examples/mappings/flash-recall.toml", "--store", tmp_path / "s"
    )
    rows = query(
        tmp_path / "s", "SELECT level, sum(tasks) n, sum(successes) s FROM levels GROUP BY 1"
    )
    assert {r["level"]: (r["n"], r["s"]) for r in rows} == {
        n: (attempts[n], wins[n]) for n in attempts
    }


def test_a_level_from_before_the_log_is_no_first_visit(store):
    plays = [(0, 10), (1, 11), (11, 11), (12, 3), (22, 11), (33, 12)]
    fill(store, [event(minute, level=level, xp=100) for minute, level in plays])
    assert table(store, "SELECT level, xp FROM first_visits WHERE complete") == [(11, 300)]


def test_an_earlier_days_play_keeps_its_own_season_build_and_level():
    first = {"season": 1, "tags": {"build": "1.0"}}
    events = [event(3_000, level=9, season=2, tags={"build": "1.1"}), event(0, level=1, **first)]
    run = Run().feed([*events, event(1), event(101, level=4), event(200)])
    parts = [(r["season"], r["level"], r["tags"]["build"], r["tasks"]) for r in run.rows("levels")]
    assert parts == [("1", 1, "1.0", 2), ("1", 4, "1.0", 2), ("2", 9, "1.1", 1)]


def test_the_next_level_does_not_depend_on_flushes_when_a_session_opens_with_a_replay():
    events = [event(0, "B", level=4), event(1, "B", level=5, xp=1), event(3, level=4)]
    events += [event(4, level=5, xp=7), event(5, level=6), event(100, "B", level=4)]
    run = Run()
    for each in events:
        run.feed([each]).flush()
    assert run.row("next_levels", player="B")["xp_required"] == 7
