import json
import signal
import subprocess
from random import Random

import pytest

from playpulse.reports.game import describe_game
from playpulse.segments.archetypes import place_curve
from playpulse.segments.curves import choose_frame, read_curves
from playpulse.segments.fits import newest_fit
from playpulse.segments.level_clusters import place_levels
from playpulse.segments.refit import refit
from schemas.settings.segments import ClusterSettings
from schemas.tables.segments import ArchetypeRow, LevelClusterRow
from sinks.store import open_store
from tests.cli import ROOT, command, playpulse
from tests.driving import at
from tests.segments.playing import fill, session

STYLES = {
    "raider": {"xp": 400, "pace": 1.0, "group": "g", "group_size": 5},
    "loner": {"xp": 100, "pace": 2.0},
    "pupil": {"xp": 100, "pace": 2.0, "group": "h", "group_size": 2, "role": "apprentice"},
}
CORNERS = {"idle": [1] * 6, "early": [1] + [41] * 5, "late": [1] * 5 + [41]}


def styled(counts, seed=0):
    rng = Random(seed)
    return [
        event
        for style, count in counts.items()
        for number in range(count)
        for luck in [{name: STYLES[style][name] * rng.gauss(1, 0.05) for name in ("xp", "pace")}]
        for event in session(f"{style}{seed}-{number}", 0, tasks=20, **STYLES[style] | luck)
    ]


def snapshots(curves):
    return [
        {"ts": at(days=day), "player": player, "type": "snapshot", "level": level}
        for player, curve in curves.items()
        for day, level in enumerate(curve)
        if level
    ]


def levelling():
    """The three corners, and ten players who lie between them."""
    return CORNERS | {f"p{n}": [1] + [2 + n] * 4 + [12 + 2 * n] for n in range(10)}


def curves_in(store, align):
    game = describe_game(store)
    curves = read_curves(store, game, choose_frame(store, game, align))
    rows = zip(curves.players, curves.values.tolist(), curves.known, strict=True)
    return {player: values[:known] for (_, player), values, known in rows}


def test_levels_are_carried_over_gaps_and_never_fall(store):
    gaps = {"a": [3, None, 5, 4, None], "b": [7, 8, 8, 8, 9], "c": [None] * 3 + [1, 2]}
    fill(store, snapshots(gaps))
    assert curves_in(store, "calendar") == {
        "a": [3, 3, 5, 5, 5],
        "b": [7, 8, 8, 8, 9],
        "c": [1, 1, 1, 1, 2],
    }
    assert curves_in(store, "tenure")["c"] == [1, 2]


def test_play_time_stands_in_for_levels(store):
    logins = [("a", 0, 0, 1), ("a", 0, 3, 0.5), ("b", 1, 0, 3), ("a", 2, 0, 2)]
    fill(
        store,
        [
            {"ts": at(days=day, hours=hour), "player": who, "duration": 3600 * hours}
            for who, day, hour, hours in logins
        ],
    )
    assert curves_in(store, "calendar") == {"a": [1.5, 0, 2], "b": [0, 3, 0]}


def test_archetypes_are_real_players_and_everyone_gets_a_mix(store):
    fill(store, snapshots(levelling()))
    refit(store, ClusterSettings(), ["sivm"])
    fit = newest_fit(store, ArchetypeRow, method="sivm")
    assert {row.player: row.curve for row in fit} == CORNERS
    assert sum(row.players for row in fit) == 13

    fill(store, snapshots(levelling() | {"new": [1, 11, 11, 11, 11, 31, 50]}))
    game = describe_game(store)
    weights = place_curve(store, game, fit, ("main", "new")).weights
    by_player = {row.player: weights[row.name] for row in fit}
    assert by_player == pytest.approx({"idle": 0.25, "early": 0.25, "late": 0.5})
    assert place_curve(store, game, fit, ("main", "nobody")) is None


def test_archetypes_keep_their_names_when_the_sizes_turn_over(store):
    fill(store, snapshots(levelling()))
    before = refit(store, ClusterSettings(), ["sivm"]).archetypes["sivm"]
    rush = {f"r{n}": [1] + [38] * 6 for n in range(30)}
    fill(store, snapshots(levelling() | rush))
    after = refit(store, ClusterSettings(), ["sivm"]).archetypes["sivm"]
    assert max(before, key=lambda row: row.players).player != "early"
    assert max(after, key=lambda row: row.players).player == "early"
    assert {row.name: row.player for row in after} == {row.name: row.player for row in before}
    assert store.query("SELECT count() FROM archetypes").rows == [[3]]


@pytest.mark.slow
def test_clusters_are_described_keep_their_names_and_take_in_newcomers(store):
    first = styled({"raider": 60, "loner": 40, "pupil": 20})
    fill(store, first)
    fit = refit(store, ClusterSettings(), ["xmeans"]).clusters
    assert [row.stays for row in fit] == [60, 40, 20]
    assert "efficient" in fit[0].description
    assert "mostly alone" in fit[1].description
    assert "often apprenticed" in fit[2].description
    assert newest_fit(store, LevelClusterRow) == fit

    fill(store, first + styled({"pupil": 70}, seed=1))
    (placed,) = place_levels(store, fit, ("main", "pupil1-3"))
    assert (placed.level, placed.name) == (10, "C")
    again = refit(store, ClusterSettings(), ["xmeans"]).clusters
    assert {row.name: row.stays for row in again} == {"A": 60, "B": 40, "C": 90}
    by_achievement = refit(store, ClusterSettings(variables="achievement"), ["xmeans"]).clusters
    assert sorted(row.stays for row in by_achievement) == [60, 130]


def test_a_fit_in_another_format_is_not_read(store):
    fill(store, snapshots(levelling()))
    refit(store, ClusterSettings(), ["pca"])
    store.execute(
        "INSERT INTO archetypes_data SELECT * REPLACE (99 AS format) FROM archetypes_data"
    )
    assert newest_fit(store, ArchetypeRow, method="pca") == []


def test_too_little_data_is_explained(store):
    assert [why.split()[0] for why in refit(store, ClusterSettings()).skipped] == [
        "clusters",
        "curves",
    ]
    fill(store, snapshots({f"p{n}": [1, 2, 3] for n in range(10)}))
    assert "the same curve" in refit(store, ClusterSettings(), ["nmf"]).skipped[0]


@pytest.mark.slow
def test_the_command_on_a_server(clickhouse_url):
    with open_store(clickhouse_url) as store:
        fill(store, snapshots(levelling()))
        store.claim("a worker")
    done = playpulse("cluster", "--store", clickhouse_url, "-k", 3)
    assert "level 1 to 41, halfway by day 2" in done.stdout
    assert "Skipped: clusters need 100 levels" in done.stderr
    assert "from 2 to 20" in playpulse("cluster", "-k", 1, status=2).stderr

    arguments = (
        "cluster",
        "--store",
        clickhouse_url,
        "--method",
        "sivm",
        "--json",
        "--every",
        0.001,
    )
    with subprocess.Popen(command(*arguments), cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            rounds = [json.loads(process.stdout.readline())["archetypes"]["sivm"] for _ in "ab"]
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate(timeout=120)
    assert process.returncode == 0
    assert rounds[0][0]["fitted"] < rounds[1][0]["fitted"]
