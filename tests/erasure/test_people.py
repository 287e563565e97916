"""`playpulse erase` takes the whole person, and nobody else."""

import re
from collections import Counter

import orjson
import pytest

from schemas.event_parser import parse_event
from schemas.tables.retention import ExperimentRecord
from scripts.deployment import Deployment
from sinks.erasure_list import ErasureList
from sinks.store import Store, open_store
from tests.driving import at
from tests.erasure import family
from tests.erasure.family import ask, play_of, played_by, replay, row_counts, run
from tests.erasure.test_stores import tables_naming

BOB = "SELECT characters, first_seen, sessions, spend FROM people WHERE account = 'bob-account'"
BOBS_SCORES = (
    "SELECT player, at, risk, active_elsewhere FROM churn_scores WHERE person IN "
    "(SELECT person FROM people WHERE account = 'bob-account') ORDER BY at"
)
STRAYS = " UNION ALL ".join(
    f"SELECT '{table}' FROM {table}_data WHERE person NOT IN (SELECT person FROM people)"
    for table in ("alerts", "churn_scores", "churn_outcomes", "identities", "player_risks")
)


def listed(output):
    rows = output.partition("Others'")[0]
    return {name: int(count) for name, count in re.findall(r"(?m)^  (\w+) +(\d+)$", rows)}


def letters(location):
    return [raw for (raw,) in ask(location, "SELECT raw FROM dead_letters")]


@pytest.mark.slow
def test_an_account_goes_whole_and_the_others_stay_as_they_were(either, tmp_path):
    others = {"bob-account": played_by("bob"), None: played_by("carl")}
    assert play_of(either) == others | {"ann-account": played_by("ann")}
    assert {"alerts_data", "summaries_data", "replay_state"} <= tables_naming(either, b"ann-")
    before, bob, scores = row_counts(either), ask(either, BOB), ask(either, BOBS_SCORES)
    assert "tablet" in {player for player, *_ in scores}

    planned = run("erase", "--account", "ann-account", "--dry-run", "--store", either).stdout
    assert planned.startswith("Would erase 1 person, with 4 characters.")
    assert (row_counts(either), ask(either, "SELECT * FROM erasures")) == (before, [])
    done = run("erase", "--account", "ann-account", "--store", either).stdout

    assert tables_naming(either, b"ann-") == set()
    assert (play_of(either), ask(either, BOB), ask(either, BOBS_SCORES)) == (others, bob, scores)
    assert (ask(either, STRAYS), len(letters(either))) == ([], 3)
    gone = Counter(before) - Counter(row_counts(either))
    # The tablet's rows for its first and its latest person are now Bob's.
    gone["identities"] += 1
    gone["player_risks"] += 1
    assert listed(done) == listed(planned) == gone

    summary = replay(either, tmp_path, family.everything(), "--replace")
    assert summary["skipped"] == len(played_by("ann")) + 2
    assert tables_naming(either, b"ann-") == set()
    assert (play_of(either), ask(either, BOB), len(letters(either))) == (others, bob, 3)


@pytest.mark.slow
def test_the_later_of_two_who_shared_can_go_too(folder, tmp_path):
    others = {"ann-account": played_by("ann"), None: played_by("carl")}
    run("erase", "--player", "bob-pc", "--store", folder)
    assert (play_of(folder), tables_naming(folder, b"bob-")) == (others, set())
    replay(folder, tmp_path, family.everything(), "--replace")
    assert (play_of(folder), tables_naming(folder, b"bob-")) == (others, set())


@pytest.mark.slow
def test_both_go_in_one_command_with_few_mutations(folder, monkeypatch):
    statements, execute = [], Store.execute
    monkeypatch.setattr(Store, "execute", lambda *a: (statements.append(a[1]), execute(*a)))
    run("erase", "--player", "ann-phone", "--account", "bob-account", "--store", folder)
    assert play_of(folder) == {None: played_by("carl")}
    assert tables_naming(folder, b"tablet") == set()
    deleting = [found[1] for s in statements if (found := re.match(r"ALTER TABLE (\w+) DELETE", s))]
    tables = [name for name in deleting if name not in ("replay_state", "dead_letters_data")]
    assert len(tables) == len(set(tables)) > 5


@pytest.mark.parametrize("command", ["erase", "export"])
def test_a_shared_character_names_nobody(folder, command):
    before = row_counts(folder)
    refusal = run(command, "--player", "tablet", "--store", folder, status=1).stderr
    assert "--account 'ann-account' or --account 'bob-account'" in refusal
    assert "placeholder" in run(command, "--account", "00", "--store", folder, status=1).stderr
    assert (row_counts(folder), ask(folder, "SELECT * FROM erasures")) == (before, [])


@pytest.mark.slow
def test_a_server_narrows_an_account(folder, tmp_path):
    rest = [event for event in played_by("ann") if event[0] == "eu"]
    run("erase", "--account", "ann-account", "--server", "na", "--store", folder)
    assert (play_of(folder)["ann-account"], tables_naming(folder, b"ann-alt")) == (rest, set())
    assert ask(folder, "SELECT spend FROM people WHERE account = 'ann-account'") == [[15]]
    replay(folder, tmp_path, family.everything(), "--replace")
    assert play_of(folder)["ann-account"] == rest


@pytest.mark.slow
def test_the_same_id_on_other_servers(tmp_path):
    location = str(tmp_path / "store")
    events = [
        {"player": player, "server": server, "account": account, "ts": at()}
        for player, accounts in {"p": ["a", None], "q": [None, None], "r": ["b", "c"]}.items()
        for server, account in zip(["eu", "na"], accounts, strict=True)
    ]
    replay(location, tmp_path, events)
    assert (
        "  --player 'p' --server 'na'" in run("erase", "--account", "a", "--store", location).stdout
    )
    assert "--server" in run("export", "--player", "q", "--store", location, status=1).stderr
    assert "Erased 2 people" in run("erase", "--player", "q", "--store", location).stdout
    assert "'b' on 'eu'" in run("erase", "--player", "r", "--store", location, status=1).stderr
    assert "Poss" not in run("erase", "--player", "r", "--server", "na", "--store", location).stdout
    left = "SELECT server, player FROM players ORDER BY player"
    assert ask(location, left) == [["na", "p"], ["eu", "r"]]


@pytest.mark.slow
def test_an_account_with_endless_characters_goes_only_when_it_is_named(tmp_path):
    location = str(tmp_path / "store")
    events = [{"player": f"zq{n}", "account": "zq-all", "ts": at(n)} for n in range(5)]
    replay(location, tmp_path, events, "--set", "people.max_characters=2")
    assert "the rest of" in run("erase", "--player", "zq4", "--store", location).stdout
    with open_store(location) as store:
        erased = ErasureList.load(store)
    assert [erased.covers(parse_event(orjson.dumps(e))) for e in events] == [False] * 4 + [True]
    done = run("erase", "--account", "zq-all", "--store", location)
    assert done.stdout.startswith("Erased 1 person, with 4 characters.")
    assert tables_naming(location, b"zq") == set()


@pytest.mark.slow
def test_another_account_gets_in_on_a_character_that_was_not_known_to_be_shared(folder):
    run("erase", "--account", "ann-account", "--store", folder)
    with open_store(str(folder)) as store:
        erased = ErasureList.load(store)
    event = {"ts": at(days=9), "server": "eu", "player": "ann-pc"}
    covered = [
        erased.covers(parse_event(orjson.dumps(event | {"account": account})))
        for account in (None, "Guest", "ann-account", "dora")
    ]
    assert covered == [True, True, True, False]


@pytest.mark.slow
def test_rows_that_outlast_retention_or_the_engines_memory_go_too(folder):
    def record(n, player, account, kind, version):
        return ExperimentRecord(
            server="eu", player=player, account=account, kind=kind, at=at(n), version=version
        )

    owners = [("ann-phone", None), ("tablet", None), ("tablet", "ann-account")]
    owners += [("ann-forgotten", None), ("tablet", "bob-account")]
    kinds = [("return", 0), ("enrolment", 2**62)]
    with open_store(str(folder)) as store:
        for n, owner in enumerate(owners):
            store.insert({ExperimentRecord: [record(n, *owner, *kind) for kind in kinds]})
        store.execute(
            f"INSERT INTO identities_data SELECT 'eu', 'ann-forgotten', '', person, {2**62} "
            "FROM people WHERE account = 'ann-account'"
        )
    run("erase", "--account", "ann-account", "--store", folder)
    assert tables_naming(folder, b"ann-") == set()
    assert ask(folder, "SELECT account FROM experiment_records") == [["bob-account"]] * 2


@pytest.mark.slow
@pytest.mark.parametrize("key", ["server", "player"])
def test_workers_erase_a_person_in_both_stages(key, kafka, clickhouse_url, tmp_path):
    def in_checkpoints():
        topics = [live.read("state"), live.read("people-state")]
        newest = [{(r.partition, r.key): r.value for r in records} for records in topics]
        return [any(b"ann-" in k + v for (_, k), v in each.items() if v) for each in newest]

    quick = ["kafka.partitions=3", "kafka.flush_seconds=0.3", "kafka.checkpoint_seconds=0.5"]
    log = family.write(tmp_path / "log.jsonl", family.everything())
    others = {"bob-account": played_by("bob"), None: played_by("carl")}
    settings = [*quick, *family.SETTINGS, f"kafka.key={key}"]
    with Deployment(kafka, clickhouse_url, tmp_path, settings) as live:
        live.start_worker()
        live.start_worker()
        assert live.run("send", log).returncode == 0
        live.wait_until_saved()
        assert in_checkpoints() == [True, True]
        done = live.run("erase", "--account", "ann-account")
        assert done.stdout.startswith("Erased 1 person, with 4 characters."), done.stderr
        assert (tables_naming(clickhouse_url, b"ann-"), play_of(clickhouse_url)) == (set(), others)
        assert live.run("erase", "--account", "nobody").stdout.startswith("Erased 0 people")

        assert f"{len(played_by('ann')) + 2} skipped" in live.run("send", log).stdout
        live.wait_until_saved()
        assert (tables_naming(clickhouse_url, b"ann-"), in_checkpoints()) == (set(), [False] * 2)
