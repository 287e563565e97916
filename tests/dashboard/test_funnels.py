"""Funnels over named events, on logs that are small enough to count by eye."""

import pytest

from playpulse.reports.funnels import paths, views
from tests.dashboard.sites import client_of, event, fill

STEPS = ["opened", "taught", "purchase"]
ONBOARDING = [
    event("01 10:00", "tablet", event="opened", tags={"source": "ads"}),
    event("01 10:00", "=bo()", event="opened", tags={"source": "friend"}),
    event("01 10:00", "cy", event="taught"),
    event("01 10:01", "cy", event="opened"),
    event("01 10:04", "=bo()", event="taught"),
    event("01 10:10", "ann", event="taught", account="ann", guest_id="tablet"),
    event("01 13:00", "pc", "purchase", account="ann", server="na", amount=5),
    event("01 13:30", "di", event="opened", tags={"source": "ads"}),
]


def column(steps, field):
    return [step[field] for step in steps]


@pytest.mark.slow
def test_people_take_the_steps_in_order_on_any_device(api):
    ask = api(ONBOARDING)
    steps = ask("funnel", step=STEPS)
    assert column(steps, "step") == STEPS
    assert column(steps, "people") == [4, 2, 1]
    assert column(steps, "dropped") == [0, 2, 1]
    assert column(steps, "median_seconds") == [None, 420, 170 * 60]
    assert column(ask("funnel/dropped", step=STEPS), "player") == ["di", "cy"]
    assert "'=bo()" in ask("funnel/dropped.csv", step=STEPS, at=3)
    assert column(ask("funnel", step=STEPS, server="main"), "people") == [4, 2, 1]
    assert column(ask("funnel", step=STEPS, tag="source:ads"), "people") == [2, 1, 1]
    groups = ask("funnel", step=STEPS, breakdown="first:source")[1]["groups"]
    assert [(row["group"], row["share"]) for row in groups] == [
        ("source:ads", 0.5),
        ("source:friend", 1),
        ("none", 0),
    ]
    assert column(ask("funnel/steps"), "step") == ["opened", "presence", "purchase", "taught"]

    # The window includes its end, and one who still has time has not dropped.
    steps = ask("funnel", step=STEPS, window_hours=3)
    assert [column(steps, field) for field in ("people", "dropped", "waiting")] == [
        [4, 2, 1],
        [0, 1, 1],
        [0, 1, 0],
    ]
    assert column(ask("funnel/dropped", step=STEPS, window_hours=3), "player") == ["cy"]
    assert column(ask("funnel", step=STEPS, window_hours=2.99), "people") == [4, 2, 0]

    misspelt = ask("funnel", step=["opened", "tuaght' OR 1 --"])
    assert (column(misspelt, "people"), column(misspelt, "seen")) == ([4, 0], [True, False])
    for path, params, cause in [
        ("funnel", {"step": []}, "step"),
        ("funnel", {"step": ["opened"] * 11}, "at most 10"),
        ("funnel", {"step": ["opened", ""]}, "step"),
        ("funnel", {"window_hours": "nan"}, "window_hours"),
        ("funnel", {"breakdown": "source"}, "first:TAG"),
        ("funnel", {"breakdown": "first:sorce"}, "sorce"),
        ("funnel/dropped", {"at": 4}, "last step is 3"),
        ("funnel/dropped", {"group": "source:ads"}, "group"),
    ]:
        assert cause in ask(path, 422, **{"step": STEPS} | params)["detail"]


def test_an_event_serves_one_step_and_those_of_one_instant_count_in_any_order(api):
    ask = api(
        [
            event("01 10:00", "ann", event="taught"),
            event("01 10:00", "ann", event="opened"),
            event("01 10:00", "bo", "purchase", event="first_purchase", amount=1),
            event("01 10:00", "cy", "purchase", event="first_purchase", amount=1),
            event("01 10:00", "cy", "purchase", amount=2),
        ]
    )
    for steps, people in [
        (["opened", "taught"], [1, 1]),
        (["opened", "opened"], [1, 0]),
        (["purchase", "first_purchase"], [2, 1]),
    ]:
        assert column(ask("funnel", step=steps), "people") == people


def test_it_covers_the_whole_log_unless_days_are_given(api):
    late = {"ts": "2026-04-20T10:00:00Z", "player": "ann", "event": "taught"}
    ask = api([event("01 10:00", "ann", event="opened"), late])
    for days, people in [({}, [1, 1]), ({"to": "2026-03-01"}, [1, 1]), ({"days": 30}, [0, 0])]:
        assert column(ask("funnel", step=STEPS[:2], **days), "people") == people


def test_answers_say_when_the_log_is_longer_than_a_report_covers(store):
    def covers(client, path, **params):
        return client.get(f"/api/{path}", params=params).headers.get("Playpulse-Covers")

    def opened(year):
        return [
            {"ts": f"{year}-03-01T10:00:00Z", "player": f"{name}{year}", "event": "opened"}
            for name in "abcde"
        ]

    fill(store, opened(2021) + opened(2023) + opened(2025))
    with client_of(store) as client:
        steps = {"step": STEPS[:2]}
        assert client.get("/api/funnel", params=steps).json()[0]["people"] == 10
        assert covers(client, "funnel", **steps) == "those who entered in the last 1,100 days"
        assert covers(client, "funnel", **steps, days=30) is None
        assert covers(client, "releases") == "the last 1,100 days"


def test_a_sample_keeps_people_whole_and_the_export_has_everyone(store, monkeypatch):
    guests = [event("01 10:00", f"d{n}", event="opened") for n in range(60)]
    users = [event("01 10:05", f"u{n}", event="taught", guest_id=f"d{n}") for n in range(60)]
    fill(store, guests + users)
    monkeypatch.setattr(paths, "EVENTS", 60)
    with client_of(store) as client:
        sampled, exact, listed, export = (
            client.get(f"/api/funnel{path}", params={"step": STEPS} | more)
            for path, more in [
                ("", {}),
                ("", {"exact": True}),
                ("/dropped", {"at": 3, "limit": 100}),
                ("/dropped.csv", {"at": 3}),
            ]
        )
    assert "a fixed sample of one person in" in sampled.headers["playpulse-covers"]
    entered, taught, _ = column(sampled.json(), "people")
    assert 0 < entered == taught == len(listed.json()) < 45
    assert column(exact.json(), "people") == [60, 60, 0]
    assert "playpulse-covers" not in exact.headers
    assert len(export.text.splitlines()) == 1 + 60


def test_views_are_saved_replaced_and_deleted_and_outlast_a_replace(store, monkeypatch):
    monkeypatch.setattr(views, "MAX_VIEWS", 2)
    with client_of(store) as client:

        def save(name, status=200, **funnel):
            answer = client.put("/api/funnel/views", params={"name": name}, json=funnel)
            assert answer.status_code == status, answer.text
            return answer.json()

        def saved():
            return {view["name"]: view["funnel"] for view in client.get("/api/funnel/views").json()}

        week = {"step": STEPS, "window_hours": 168, "tag": ["source:ads"], "from": "2026-03-01"}
        save("First week / iOS's", step=["opened"])
        save("Shop", step=["purchase"])
        save("First week / iOS's", **week)
        assert "delete one" in save("Third", 422, step=["opened"])["detail"]
        assert "name" in save(" ", 422, step=["opened"])["detail"]
        assert "stpe" in save("Shop", 422, step=["opened"], stpe=1)["detail"]
        assert "step" in save("Shop", 422, step=[])["detail"]
        assert "first:TAG" in save("Shop", 422, step=["opened"], breakdown="x")["detail"]
        assert saved() == {"First week / iOS's": week, "Shop": {"step": ["purchase"]}}
        deletes = [client.delete("/api/funnel/views?name=Shop").status_code for _ in range(2)]
        assert deletes == [200, 404]
        store.claim("a test", replace=True)
        assert saved() == {"First week / iOS's": week}


@pytest.mark.slow
def test_the_onboarding_case(api, real_data):
    if not (case := real_data.parent / "cases/onboarding.jsonl").exists():
        pytest.skip("the small cases are absent: they belong beside the real logs")
    ask = api(case.read_bytes().splitlines())
    steps = ask("funnel", step=["install", "tutorial_done", "first_match", "first_purchase"])
    assert column(steps, "people") == [3, 2, 1, 1]


def test_a_refund_is_no_purchase(api):
    amounts = [("ann", "10:00", 5), ("ann", "11:00", -5), ("bo", "10:00", -5)]
    ask = api([event(f"01 {at}", who, "purchase", amount=paid) for who, at, paid in amounts])
    assert column(ask("funnel", step=["purchase", "purchase"]), "people") == [1, 0]
