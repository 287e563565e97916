"""A small game in which Ann's ids are tangled with other people's in every way that they can be."""

import orjson
from click.testing import CliRunner

from playpulse.cli import main
from sinks.personal import personal_tables
from sinks.store import open_store
from tests.driving import at

SETTINGS = ["churn.min_examples=1", "churn.horizon_days=2", "rules.high_churn_risk.min_risk=0"]
RAID = {"group": "raid", "task": "dragon", "outcome": "success", "duration": 60}
BUYS = {"type": "purchase", "amount": 5}

# Each with its hour, and whose it is by the rules in docs/methods/people.md.
A_DAY = [
    (0, "ann", {"player": "ann-phone"}),
    (1, "ann", {"player": "ann-pc", "account": "ann-account", "guest_id": "ann-phone"}),
    (2, "ann", {"player": "ann-alt", "account": "ann-account", "server": "na"} | BUYS),
    (3, "ann", {"player": "tablet", "account": "ann-account"}),
    (4, "ann", {"player": "tablet"} | BUYS),
    (4.2, "ann", {"player": "tablet", "account": "000"}),
    (6, "bob", {"player": "tablet", "account": "bob-account", "name": "bob-name"}),
    (7, "bob", {"player": "tablet"} | BUYS),
    (9, "bob", {"player": "bob-pc", "account": "bob-account", "guest_id": "ann-phone"}),
    (11, "ann", {"player": "ann-pc", "partner": "carl-pc", "partner_class": "carl-class"} | RAID),
    (11, "carl", {"player": "carl-pc", "partner": "ann-pc", "partner_class": "mage"} | RAID),
    (13, "ann", {"player": "tablet", "account": "ann-account"}),
    (14, "ann", {"player": "tablet"}),
]
PLAY = [("ann", {"ts": at(hours=-2), "player": "tablet", "server": "eu"})] + [
    (who, {"server": "eu", "ts": at(days=day, hours=hour)} | event)
    for day in (0, 1, 5)
    for hour, who, event in A_DAY
]
BAD = {"server": "eu", "level": "x"}
LETTERS = [
    ("ann", {"ts": at(), "player": "ann-phone", "partner": "carl-pc"} | BAD),
    ("ann", {"ts": at(hours=5), "player": "tablet"} | BAD),
    ("bob", {"ts": at(hours=8), "player": "tablet"} | BAD),
    ("bob", {"ts": at(hours=5), "player": "tablet", "account": "bob-account"} | BAD),
    ("bob", {"ts": at(), "player": "bob-pc", "guest_id": "ann-phone"} | BAD),
]


def write(path, events):
    path.write_bytes(b"\n".join(map(orjson.dumps, events)))
    return path


def run(*args, status=0):
    """The command in this process, which is quicker."""
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def replay(location, folder, events, *more):
    settings = [part for setting in SETTINGS for part in ("--set", setting)]
    log = write(folder / "log.jsonl", events)
    return orjson.loads(run("replay", log, "--json", "--store", location, *settings, *more).stdout)


def everything():
    return [event for _, event in PLAY + LETTERS]


def ask(location, sql):
    with open_store(str(location)) as store:
        return store.query(sql).rows


def play_of(location):
    """The server, player and time of each stored event, by its person's account."""
    found = {}
    for account, *event in ask(
        location,
        "SELECT p.account, e.server, e.player, toUnixTimestamp64Milli(ts) FROM events AS e "
        "LEFT JOIN identities AS i ON e.server = i.server AND e.player = i.player "
        "AND ifNull(e.owner, '') = i.owner LEFT JOIN people AS p ON p.person = i.person "
        "WHERE type != 'erase' ORDER BY ts, e.player",
    ):
        found.setdefault(account, []).append(event)
    return found


def played_by(name):
    return [[e["server"], e["player"], e["ts"]] for who, e in PLAY if who == name]


def row_counts(location):
    names = [each.table.name for each in personal_tables()] + ["dead_letters"]
    kept = {"events": "WHERE type != 'erase'"}
    counts = (f"SELECT '{name}', count() FROM {name} {kept.get(name, '')}" for name in names)
    return dict(map(tuple, ask(location, " UNION ALL ".join(counts))))
