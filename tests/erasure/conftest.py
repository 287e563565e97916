from collections import Counter

import orjson
import pytest

from playpulse.simulator import Game, Scenario


@pytest.fixture(scope="session")
def game():
    """A game's events, and the much-connected character and account that the tests erase."""
    events = list(Game(Scenario(players=60, days=6, seed=4)).events())
    ((chosen, _),) = Counter(e["partner"] for e in events if "partner" in e).most_common(1)
    account = next(e["account"] for e in events if e["player"] == chosen)
    text = orjson.dumps(events)
    for old, new in ((chosen, "forget-me"), (account, "forget-my-account")):
        text = text.replace(orjson.dumps(old), orjson.dumps(new))
    return orjson.loads(text)


@pytest.fixture
def log(game, tmp_path):
    lines = [*map(orjson.dumps, game), b'{"player": "forget-me"}', b'{"player": "forget-men"}']
    (tmp_path / "log.jsonl").write_bytes(b"\n".join(lines))
    return tmp_path / "log.jsonl"
