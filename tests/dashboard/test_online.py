"""Lag and who is online, on a server whose clock has stopped while another goes on."""

from datetime import datetime

import pytest

from tests.dashboard.sites import event


def busy(time):
    """These come first, so that no time mark reaches the server that follows."""
    return [event(time, f"b{number}", server="busy") for number in range(5)]


@pytest.mark.slow
def test_a_silent_server_has_its_own_lag_and_nobody_online(api, store):
    silent = [event("01 10:00", f"s{n}", server="silent", account=f"a{n}") for n in range(8)]
    ask = api([*busy("02 16:00"), *silent])
    assert store.query("SELECT countIf(online) FROM players").rows == [[13]]

    counts = {name: ask("online", server=name)["online"] for name in ("", "busy", "silent")}
    assert counts == {"": 5, "busy": 5, "silent": 0}
    assert {row["server"]: row["online"] for row in ask("servers")} == {"busy": 5, "silent": 0}
    listed = ask("players")["characters"]
    assert {(row["server"], row["online"]) for row in listed} == {("busy", True), ("silent", False)}
    assert not ask("player", server="silent", player="s0")["online"]
    assert not ask("person", account="a0")["online"]
    assert ask("person", server="busy", player="b0")["online"]

    assert [list(row.values()) for row in ask("health/servers")] == [
        ["silent", "2026-03-01T10:00:00.000Z", 30 * 3600, 0],
        ["busy", "2026-03-02T16:00:00.000Z", 0, 5],
    ]
    for server, heard in [("silent", "01T10"), ("busy", "02T16"), ("", "02T16")]:
        then = datetime.fromisoformat(f"2026-03-{heard}:00Z")
        least = datetime.now(then.tzinfo) - then
        status = ask("status", server=server)
        assert status["newest"] == "2026-03-02T16:00:00.000Z"
        assert datetime.fromisoformat(status["heard"]) == then
        assert 0 <= status["age_seconds"] - least.total_seconds() < 3600
    assert ask("status", server="nowhere")["age_seconds"] is None


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("01 10:25", {"idle", "recent", "waiting", "crashed", "never told"}),
        ("01 10:45", {"recent", "waiting"}),
        ("01 21:00", {"waiting"}),
        ("01 22:30", set()),
    ],
)
def test_someone_is_online_until_they_are_idle_unless_they_only_logged_in(api, now, expected):
    quiet = [
        event("01 10:00", "idle"),
        event("01 10:00", "waiting", "login"),
        event("01 10:00", "left", "login"),
        event("01 10:00", "never told", "login", server="no logouts"),
        event("01 10:00", "crashed", "login"),
        event("01 10:01", "crashed"),
        event("01 10:05", "left", "logout"),
        event("01 10:20", "recent"),
    ]
    listed = api([*busy(now), *quiet])("players")["characters"]
    assert {
        row["player"] for row in listed if row["online"] and row["server"] != "busy"
    } == expected


def test_one_who_has_logged_out_is_offline_until_they_play_again(api):
    visits = [(who, "login") for who in ("on", "off", "back")]
    visits += [("off", "logout"), ("back", "logout"), ("back", "login")]
    ask = api([event(f"01 10:0{minute}", *visit) for minute, visit in enumerate(visits)])
    assert ask("online") == {"online": 2}
    assert not ask("player", server="main", player="off")["online"]


def test_an_app_that_never_logs_out_is_not_online_on_a_running_clock(api, store):
    log = [event("01 09:00", "tidy", "login"), event("01 09:05", "tidy", "logout")]
    log += [event("01 10:00", "killed", "login"), event("01 10:05", "killed")]
    ask = api([*log, event("01 13:00", "new")])
    assert store.query("SELECT online FROM players WHERE player = 'killed'").rows == [[True]]
    assert ask("online") == {"online": 1}
