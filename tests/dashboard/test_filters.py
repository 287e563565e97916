"""No filter is ignored in silence, and the status says what the log holds."""

import pytest

from tests.dashboard.sites import event

PLAY = [
    event("01 10:00", "a", server="ashfall", tags={"platform": "android", "build": "1.1"}),
    event("01 10:00", "a", server="ashfall", **{"class": "wizard"}),
    event("01 10:00", "b", server="ashfall", tags={"platform": "windows", "ring": "beta"}),
    event("02 10:00", "b", server="ashfall", tags={"ring": "betas"}),
]


def test_a_slip_is_refused_with_the_name_that_was_meant(api):
    ask = api(PLAY)
    for path, params, message in [
        ("days", {"tags": "platform:android"}, "takes no parameter 'tags'; did you mean tag?"),
        ("online", {"class": "mage"}, "takes no parameter 'class'; give one of server, tag"),
        ("tags", {"server": "ashfall"}, "takes no parameter 'server'; there are none"),
        ("days", {"days": [7, 14]}, "days is given more than once"),
        ("days", {"tag": "platfrom:android"}, "no tag 'platfrom'; did you mean platform?"),
        ("players", {"tag": "country:BR"}, "no tag 'country'; give one of platform, "),
        ("days", {"tag": "platform:andriod"}, "never been 'andriod'; did you mean android?"),
        ("days", {"tag": "platform:Windows"}, "did you mean windows?"),
        ("days", {"tag": ["platform:android", "platform:windows"]}, "two values"),
        ("minutes", {"split": "biuld"}, "no tag 'biuld'; did you mean build?"),
        ("mentoring", {"class": "wizzard"}, "no class 'wizzard'; did you mean wizard?"),
        ("health/holds", {"server": "ashfal"}, "no server 'ashfal'; did you mean ashfall?"),
    ]:
        assert message in ask(path, 422, **params)["detail"]


@pytest.mark.slow
def test_a_value_that_is_past_or_still_to_come_is_no_slip(api):
    ask = api(PLAY)
    for tag, actives in [("ring:beta", [1, 0]), ("build:1.2", [0, 0]), ("platform:ios", [0, 0])]:
        assert [day["actives"] for day in ask("days", tag=tag)] == actives
    for server in ("eu-2", "ashwell", "lashfalls"):
        assert ask("online", server=server) == {"online": 0}


def test_alerts_are_those_of_the_chosen_days(api, store):
    store.execute(
        "INSERT INTO alerts_data (id, at, audience) SELECT toString(number), "
        "toDateTime('2026-03-01', 'UTC') + toIntervalDay(number - 1), 'operator' FROM numbers(1, 5)"
    )
    ask = api([event(f"0{day} 10:00", "a") for day in range(1, 6)], "outages.min_hours=100")

    def days(**params):
        return "".join(alert["id"] for alert in ask("alerts", **params))

    assert days(**{"from": "2026-03-02", "to": "2026-03-04"}) == "432"
    assert (days(), days(days=2), days(limit=2, offset=1)) == ("54321", "54", "43")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "held"),
    [
        ({}, []),
        ({"type": "purchase", "amount": 2, "account": "x"}, ["account", "purchase"]),
        ({"type": "error", "event": "crash"}, ["error", "event"]),
        (
            {"type": "task", "task": "t", "level": 2, "xp": 5, "outcome": "success", "class": "m"},
            ["class", "level", "outcome", "task", "xp"],
        ),
        (
            {"type": "task", "group": "g", "role": "mentor", "partner": "z", "challenge": 3},
            ["challenge", "group", "role"],
        ),
    ],
)
def test_the_status_lists_what_the_log_holds(api, fields, held):
    status = api([event("01 10:00", "a", **fields), event("01 12:00", "a")])("status")
    assert (status["fields"], status["ready"]) == (held, [])


def test_the_status_lists_what_is_switched_off(api):
    assert api(PLAY, "churn.enabled=false")("status")["switched_off"] == ["churn"]
