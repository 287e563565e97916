"""The chart of a slice, against counts made from the events alone."""

import json
import random
from datetime import datetime, timedelta

import pytest

from playpulse.reports import slices
from tests.dashboard.sites import client_of, event, fill

NOON = datetime.fromisoformat("2026-03-08T12:00Z")
SINCE = "2026-03-08T12:00:00.000Z"
ODD = "it's %(s)s {0}"


def played():
    """Each event, with its `tags` as they then stood. The game sends only those that change."""
    rng, log = random.Random(1), []
    for number in range(24):
        who = {"player": f"c{number}", "account": f"a{number // 2}", "server": rng.choice("ab")}
        changed, tags = {"build": "1.0", ODD: rng.choice(["BR", "DE"])}, {}
        first = rng.randrange(-90, 30)
        for minute in range(first, first + 40):
            if minute == 10 and number % 3:
                changed |= {"build": "1.1"}
            for second in sorted(rng.sample(range(60), 2)):
                task = {
                    "type": "task",
                    "task": rng.choice([ODD, "gate"]),
                    "level": rng.choice([1, 2]),
                }
                task["outcome"] = rng.choice(["success", "failure", "draw"])
                others = [
                    {"type": "error", "event": rng.choice(["Shop", None])},
                    {"type": "purchase", "amount": rng.choice([5, -5])},
                    {"type": "other", "event": "opened"},
                ]
                fields = rng.choice([task, task, *others]) if tags else task
                ts = NOON + timedelta(minutes=minute, seconds=second)
                began, tags = not tags, tags | changed
                log.append(
                    (ts, who | fields | {"ts": ts.isoformat(), "tags": changed}, tags, began)
                )
                changed = {}
    return sorted(log, key=lambda entry: entry[0])


LOG = played()
COUNTED = {
    "failures": lambda fields, _: fields.get("outcome") == "failure",
    "errors": lambda fields, _: fields["type"] == "error",
    "events": lambda *_: True,
    "activity": lambda fields, _: fields["type"] == "task",
    "purchases": lambda fields, _: fields.get("amount", -1) > 0,
    "session_starts": lambda _, began: began,
}
SLICES = [
    ("failures", {"task": ODD}, {"build": "1.1"}),
    ("failures", {"level": 2, "server": "a"}, {}),
    ("errors", {"error": "Shop"}, {"build": "1.1", ODD: "BR"}),
    ("errors", {"error": ""}, {}),
    ("errors", {}, {"build": "1.0"}),
    ("events", {"event": "opened"}, {ODD: "DE"}),
    ("activity", {"server": "b"}, {}),
    ("purchases", {}, {}),
    ("session_starts", {"server": "a"}, {ODD: "BR"}),
]


def expected(measure, fixed, tags, time):
    subject = {"event" if k == "error" else k: v for k, v in fixed.items() if k != "server"}
    parts = {side: {"hits": [], "attempts": 0, "present": set()} for side in ("slice", "rest")}
    for ts, fields, had, began in LOG:
        if ts.replace(second=0) != datetime.fromisoformat(time):
            continue
        theirs = tags.items() <= had.items() and fixed.get("server") in (None, fields["server"])
        inside = theirs and all((fields.get(name) or "") == subject[name] for name in subject)
        part = parts["slice" if inside else "rest"]
        part["hits"] += [fields["account"]] * COUNTED[measure](fields, began)
        part["attempts"] += fields.get("outcome") in ("success", "failure")
        for side in ["slice"] * theirs + ["rest"] * bool(subject or not theirs):
            parts[side]["present"].add(fields["account"])
    return {
        side: (
            len(part["hits"]),
            len(set(part["hits"])),
            part["attempts"] if measure == "failures" else len(part["present"]),
        )
        for side, part in parts.items()
    }


@pytest.mark.slow
def test_each_measure_in_a_slice_and_in_the_rest(api):
    ask = api([fields for _, fields, _, _ in LOG])
    for measure, fixed, tags in SLICES:
        tag = [f"{name}:{value}" for name, value in tags.items()]
        chart = ask("slice", measure=measure, since=SINCE, hours=1, tag=tag, **fixed)
        assert chart["times"][60] == SINCE
        assert len(chart["times"]) == 61 + (LOG[-1][0] - NOON) // timedelta(minutes=1)
        assert sum(chart["slice"]["counts"]) > 0
        for at, time in enumerate(chart["times"]):
            for side, wanted in expected(measure, fixed, tags, time).items():
                given = tuple(column[at] for column in chart[side].values() if column)
                assert given == wanted[: len(given)], (measure, fixed, time, side)


def test_the_hours_keep_to_the_log_and_wrong_slices_are_explained(api):
    ask = api([event("08 11:00", "a"), event("08 12:00", "a"), event("08 12:30", "a")])
    for params in ({}, {"since": SINCE}):
        times = ask("slice", measure="activity", **params)["times"]
        assert (times[0][11:16], times[-1][11:16]) == ("11:00", "12:30")
    assert ask("slice", measure="activity", hours=24)["step_minutes"] == 10
    assert ask("slice", measure="errors", since="2030-01-01T00:00:00Z")["times"] == []
    for params, message in [
        ({}, "measure"),
        ({"measure": "fun"}, "failures"),
        ({"measure": "errors", "since": "0001-01-01T00:00:00+10:00"}, "year"),
        ({"measure": "session_starts", "task": "gate"}, "no task"),
    ]:
        assert message in ask("slice", 422, **params)["detail"]


def add_alert(store, id, link, audience="operator", at="2026-03-08 12:10:00"):
    store.execute(
        "INSERT INTO alerts_data (id, at, audience, rule, status, payload) VALUES "
        f"('{id}', '{at}', '{audience}', 'patch_watch', 'raised', '{json.dumps({'link': link})}')"
    )


def test_only_an_operators_alert_links_and_only_to_a_slice_here(api, store):
    ask, path = api([event("08 12:00", "a")]), "/slice?measure=activity&tag=os:ios"
    add_alert(store, "ours", path)
    add_alert(store, "a player", path, "player")
    for at, link in enumerate(["//example.invalid/slice?", "javascript:1", "/slices?a", 7, None]):
        add_alert(store, at, link)
    links = {alert["id"]: alert["link"] for alert in ask("alerts")}
    assert len(links) == 7
    assert {id: link for id, link in links.items() if link} == {"ours": path}
    # The feed is silent, and the chart goes on to the warning.
    assert ask("slice", measure="activity", since=SINCE)["slice"]["people"] == [1] + [0] * 10


def test_a_busy_game_is_sampled_and_says_so(store, monkeypatch):
    monkeypatch.setattr(slices, "EVENTS", 100)
    fill(store, [event("08 12:00", f"p{number}") for number in range(200)])
    with client_of(store) as client:
        answer = client.get("/api/slice?measure=activity")
    one_in = int(answer.headers["playpulse-covers"].split()[-1])
    assert one_in > 1
    assert answer.json()["slice"]["people"] == [pytest.approx(200 / one_in, abs=25)]
