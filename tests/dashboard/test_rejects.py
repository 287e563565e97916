"""The dead letters, as the Health page is given them."""

import pytest

from schemas.tables.dead_letters import DeadLetter
from sinks.store import open_store
from tests.dashboard.sites import client_of, event, rows_of
from tests.driving import at

TOKEN = "a-viewers-token-that-is-long-enough"


def letters():
    def letter(line, cause, raw, player=None):
        return DeadLetter("log", f"log:{line}", at(), cause, f"fault {line}", raw, player=player)

    levels = [letter(line, "bad level", b'{"level": "gold"}\n') for line in range(5, 12)]
    return {
        DeadLetter: [
            *levels,
            letter(20, "not JSON", b"\xff<b>\x1b" + b"x" * 10_000),
            letter(21, "bad ts", b'{"player": "forget-me"}', "forget-me"),
        ]
    }


def check_examples(store):
    store.insert(letters())
    store.insert(letters())
    with client_of(store) as client:
        levels, _, broken = client.get("/api/health/dead-letters").json()
    assert (levels["cause"], levels["records"], levels["origin"]) == ("bad level", 7, "log:11")
    assert [(one["reason"], one["text"], one["cut"]) for one in levels["examples"]] == [
        (f"fault {line}", '{"level": "gold"}', False) for line in (11, 10, 9, 8, 7)
    ]
    (example,) = broken["examples"]
    assert (example["text"], example["cut"]) == ("\ufffd<b>\\x1b" + "x" * 595, True)


@pytest.mark.slow
def test_each_cause_has_its_newest_few_as_text(store):
    check_examples(store)


@pytest.mark.slow
def test_the_same_on_a_server(clickhouse_url):
    with open_store(clickhouse_url) as store:
        check_examples(store)


def test_a_viewer_gets_no_text_and_an_erased_players_goes_at_once(store):
    store.insert(letters())
    with client_of(store, tokens=(TOKEN,)) as viewer, client_of(store) as owner:
        seen = viewer.get("/api/health/dead-letters", headers={"Authorization": f"Bearer {TOKEN}"})
        assert {one["text"] for cause in seen.json() for one in cause["examples"]} == {None}
        assert "forget-me" in owner.get("/api/health/dead-letters").text
        store.execute("SYSTEM START MERGES")
        store.insert(rows_of([event("02 10:00", "forget-me", "erase")]))
        assert "forget-me" not in owner.get("/api/health/dead-letters").text
