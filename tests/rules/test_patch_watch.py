import json

import pytest

from benchmarks.patch_watch_game import Game, watching_engine
from processors.engine import Engine
from schemas.event import Event
from schemas.time import MINUTE


def warmed(minutes=90, **options):
    engine, game = watching_engine(), Game(seed=3, cycle=False, **options)
    assert game.play(engine, minutes) == []
    return engine, game


def figures(alerts):
    (alert,) = alerts
    assert (alert.rule, alert.audience) == ("patch_watch", "operator")
    return json.loads(alert.details)


def test_doubled_failures_are_reported_once_within_ten_minutes():
    engine, game = warmed()
    game.patch_everyone()
    game.failures = 2
    found = figures(game.play(engine, 10))
    assert (found["signal"], found["build"], found["previous_build"]) == ("failures", "1.2", "1.1")
    assert 1.6 < found["observed"] / found["expected_before"] < 2.8
    assert game.play(engine, 30) == []


@pytest.mark.parametrize(
    ("harm", "signal", "platform"),
    [
        ({"failures": 4, "only_on": "mobile"}, "failures", "mobile"),
        ({"errors": 20}, "errors", None),
        ({"purchases": 0}, "purchases", None),
    ],
)
def test_the_warning_says_what_and_where(harm, signal, platform):
    engine, game = warmed(300 if signal == "purchases" else 90)
    game.patch_everyone()
    vars(game).update(harm)
    found = figures(game.play(engine, 150 if signal == "purchases" else 20))
    assert (found["signal"], found["build"], found["platform"]) == (signal, "1.2", platform)


def test_a_sound_build_and_one_stuck_player_are_no_cause():
    engine, game = warmed()
    game.build += 1
    for _ in range(60):
        assert game.play(engine, 1) == []
        for kind in ("task", "error") * 50:
            tags = {"build": "1.2", "platform": "pc"}
            engine.process(Event(game.now, "stuck", kind, outcome="failure", tags=tags), game.now)


def test_an_hour_that_is_always_hard_stops_being_news():
    engine, game = warmed(60, online=30, tasks_a_minute=0.3)
    warnings = []
    for _ in range(5):
        game.failures = 1
        game.play(engine, 22 * 60)
        game.failures = 6
        warnings.append(len(game.play(engine, 120)))
    assert warnings[0] >= 1
    assert warnings[3:] == [0, 0]


def test_a_platform_that_cannot_log_in_is_reported_but_a_silent_feed_is_not():
    engine, game = warmed(3 * 24 * 60 + 120, online=200, tasks_a_minute=0.02)
    game.now += 180 * MINUTE
    assert game.play(engine, 60) == []
    game.logins, game.only_on = 0, "pc"
    found = figures(game.play(engine, 70))
    assert (found["signal"], found["platform"]) == ("session_starts", "pc")
    assert found["observed"] < found["expected_usual"] / 3


def test_restarts_change_nothing():
    def warnings(restarting):
        (engine, game), saved, found = warmed(60), {}, []
        game.patch_everyone()
        game.failures = 2
        for _ in range(15):
            found += game.play(engine, 1)
            if restarting:
                saved |= engine.take_changes()
                engine = Engine.restore({key: value for key, value in saved.items() if value})
        return found

    assert warnings(restarting=True) == warnings(restarting=False) != []


def test_state_is_bounded_when_every_player_has_a_build_of_their_own():
    engine, start = watching_engine(), Game(0).now
    for n in range(2_000):
        ts = start + n * 1_000
        engine.process(Event(ts, f"p{n}", tags={"build": f"b{n}", "platform": f"os{n}"}), ts)
    saved = [value for key, value in engine.take_changes().items() if "patch_watch" in key]
    assert sum(len(value or b"") for value in saved) < 100_000
