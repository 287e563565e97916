"""The rows of several shards in one store, and the reports on them."""

import msgspec
import pytest

from playpulse.evaluation import evaluate_models
from schemas.shard import Shard
from schemas.tables.models import ModelRow
from schemas.tables.walls import WallRow
from tests.dashboard.sites import client_of
from tests.driving import at
from tests.rules.ruling import fail, rule
from tests.split.shards import PLAIN, Shards, living_in

PLAYERS = [living_in(number, 3)[0] for number in range(3)]


@pytest.fixture
def split():
    """Each shard's first event is at the same moment."""
    return Shards(3, *PLAIN, *rule(holdout=0.5)).feed(fail(name) for name in PLAYERS)


@pytest.mark.slow
def test_no_shard_overwrites_another_and_reports_pool_them(split, store):
    split.store_in(store)
    model = ModelRow("main", "flow", at(), 10, False, {}, 1)
    wall = {"server": "main", "unit": "level", "place": "7", "level": 7, "found": at()}
    wall |= {"cleared": None, "success": 0.4, "success_nearby": 0.9, "reason": "", "version": 1}
    for number in range(3):
        rows = {
            ModelRow: [msgspec.structs.replace(model, ready=number > 0)],
            WallRow: [WallRow(**wall, players=[30, 50, 40][number])],
        }
        Shard(number, 3).sign(rows)
        store.insert(rows)
    for table in ("events", "models", "walls"):
        assert store.query(f"SELECT count() FROM {table}").rows == [[3]], table

    with client_of(store) as client:
        status = client.get("/api/status").json()
        assert (status["servers"], status["shards"], len(status["off"])) == (["main"], 3, 1)
        (flow,) = client.get("/api/models").json()
        assert [flow[name] for name in ("servers", "shards", "ready", "examples")] == [1, 3, 2, 30]
        assert [wall["players"] for wall in client.get("/api/design/walls").json()] == [50]
        (experiment,) = client.get("/api/experiments").json()["experiments"]
        assert experiment["treated"]["enrolled"] + experiment["held_out"]["enrolled"] == 3
        members, one = {"member": PLAYERS}, {"player": PLAYERS[0]}
        for path, asked in (
            ("parties", {}),
            ("groups/line-up", members),
            ("player/companions", one),
            ("recommendations/candidates", members),
        ):
            answer = client.get(f"/api/{path}", params=asked)
            assert answer.status_code == 409
            assert 'kafka.key = "player"' in answer.json()["detail"]
        assert client.get("/api/player/mentoring", params=one).status_code == 200
    notes = {section.name: section.note for section in evaluate_models(store)}
    assert "Group analysis is off" in notes["groups"]


@pytest.mark.parametrize("gone", PLAYERS)
def test_an_erasure_clears_earlier_rows_of_every_shard_and_spares_later_ones(gone, split, store):
    def everyone_plays(minutes):
        split.feed({"ts": at(minutes), "player": name, "partner": gone} for name in PLAYERS)

    everyone_plays(1)
    split.feed([{"ts": at(2), "player": gone, "type": "erase"}])
    everyone_plays(3)
    split.store_in(store)
    naming = "SELECT toMinute(ts), count() FROM events WHERE %(id)s IN (player, partner) GROUP BY 1"
    assert store.query(naming, {"id": gone}).rows == [[3, 3]]
    assert store.query("SELECT count() FROM events WHERE type = 'task'").rows == [[7]]
