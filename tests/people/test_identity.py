"""Who is one person, by the rules of docs/methods/people.md."""

import pytest

from tests.driving import Run, at


def event(minutes, player, **fields):
    return {"ts": at(minutes), "player": player} | fields


def buys(minutes, player, amount, **fields):
    return event(minutes, player, type="purchase", amount=amount, **fields)


def people(run):
    """Each person's characters, as `server/player` or, with a named account, `player@account`."""
    found = {row["person"]: set() for row in run.rows("people")}
    for row in run.rows("identities"):
        server = "" if row["server"] == "main" else f"{row['server']}/"
        found[row["person"]].add(server + row["player"] + (row["owner"] and f"@{row['owner']}"))
    return sorted(" ".join(sorted(names)) for names in found.values())


def refused(run):
    return {row["reason"]: row["links"] for row in run.rows("refused_links")}


def test_play_before_the_first_account_joins_it_with_its_first_tags_and_spend():
    run = Run().feed(
        [
            event(0, "pc", account="ann", tags={"platform": "pc"}),
            event(-60, "phone", tags={"platform": "ios", "source": "tiktok"}),
            buys(-50, "phone", 2),
            buys(5, "phone", 3, account="ann", tags={"source": "organic"}),
            event(9, "phone"),
        ]
    )
    ann = run.row("people")
    assert (ann["account"], ann["first_seen"], ann["spend"]) == ("ann", at(-60), 5)
    assert ann["first_tags"] == {"platform": "ios", "source": "tiktok"}
    assert people(run) == ["pc pc@ann phone phone@ann"]
    assert run.row("events", ts=at(9))["owner"] == "ann"


def test_a_guest_joins_the_first_who_claims_it():
    run = Run().feed(
        [
            buys(0, "tablet", 4),
            event(1, "ann", guest_id="tablet"),
            event(2, "bob", guest_id="tablet"),
            buys(3, "tablet", 1),
        ]
    )
    assert people(run) == ["ann tablet", "bob"]
    assert sorted(row["spend"] for row in run.rows("people")) == [0, 5]
    assert refused(run) == {"claimed by another": 1}


def test_a_guest_is_on_the_events_server_and_may_be_claimed_before_it_is_seen():
    events = [event(0, "g", server="na"), event(1, "ann", guest_id="g"), event(2, "g")]
    assert people(Run().feed(events)) == ["ann g", "na/g"]


@pytest.mark.parametrize("proof", [{"account": "x"}, {"guest_id": "own"}, {"registered": True}])
def test_an_id_with_an_account_a_guest_or_a_login_is_no_guest(proof):
    run = Run().feed([event(0, "5", **proof), event(1, "7", guest_id="5")])
    assert "7" in people(run)
    assert refused(run) == {"no guest": 1}


@pytest.mark.parametrize("proof", [{"guest_id": "9"}, {"registered": True}])
def test_a_claimed_id_that_turns_out_to_be_a_login_is_parted_again(proof):
    run = Run().feed([buys(0, "7", 1, guest_id="5"), buys(1, "5", 10)])
    assert people(run) == ["5 7"]
    run.restart().feed([event(2, "5", **proof)])
    assert "7" in people(run)
    assert {row["player"]: row["spend"] for row in run.rows("people")} == {"7": 1, "5": 10}


def test_two_accounts_never_merge_and_each_keeps_its_own_play():
    run = Run().feed(
        [
            event(0, "tablet"),
            buys(1, "tablet", 9, account="ann"),
            event(10, "tablet"),
            event(15, "tablet", account="bob"),
            buys(16, "tablet", 2),
            event(20, "tablet"),
            buys(-5, "tablet", 1, account="ann"),
            event(120, "other"),
        ]
    )
    assert people(run) == ["other", "tablet tablet@ann", "tablet@bob"]
    ann, bob = (run.row("people", account=name) for name in ("ann", "bob"))
    assert (ann["spend"], ann["last_seen"], ann["seconds"]) == (10, at(10), 600)
    assert (bob["spend"], bob["first_seen"], bob["seconds"]) == (2, at(15), 300)
    assert not ann["online"] and not bob["online"]
    assert run.row("players", player="tablet")["person"] == bob["person"]


@pytest.mark.parametrize("placeholder", ["0000-0000", " Guest", "null"])
@pytest.mark.parametrize("field", ["account", "guest_id"])
def test_a_placeholder_links_nobody(field, placeholder):
    assert people(Run().feed(event(0, name, **{field: placeholder}) for name in "AB")) == ["A", "B"]


def test_one_id_on_two_servers_is_two_people_unless_the_setting_says_otherwise():
    events = [event(0, "p", server="eu"), event(1, "p", server="na", account="ann")]
    events += [event(2, "p", server="jp"), event(3, "p", server="br", account="bob")]
    assert len(people(Run().feed(events))) == 4
    shared = Run("people.shared_player_ids=true").feed(events)
    assert people(shared) == ["br/p br/p@bob", "eu/p jp/p na/p na/p@ann"]


def test_a_cycle_of_links_ends():
    run = Run().feed([event(0, "a", guest_id="b"), event(1, "b", guest_id="a")])
    assert (people(run), refused(run)) == (["a b"], {"cycle": 1})
    ring = Run().feed(event(n, f"p{n}", guest_id=f"p{(n + 1) % 50}") for n in range(50))
    assert max(len(names.split()) for names in people(ring)) == 2


def largest_record(run):
    sizes = {}
    for name, value in run.restart().saved.items():
        if name.startswith("people/["):
            whole = name.rstrip("0123456789],")
            sizes[whole] = sizes.get(whole, 0) + len(value)
    return max(sizes.values())


@pytest.mark.parametrize(
    ("fields", "persons", "reason"),
    [
        (lambda n: {"player": f"u{n}", "guest_id": "kiosk"}, 500, {"claimed by another": 499}),
        (lambda n: {"player": f"c{n}", "account": "test"}, 493, {"too many ids": 492}),
        (lambda n: {"player": "u", "guest_id": f"g{n}"}, 1, {"too many ids": 493}),
        (lambda n: {"player": "kiosk", "account": f"a{n}"}, 500, {}),
    ],
)
def test_floods_of_ids_merge_no_strangers_and_grow_no_record(fields, persons, reason):
    run = Run("people.max_characters=8", "churn.enabled=false")
    run.feed({"ts": at(seconds=n)} | fields(n) for n in range(500))
    assert (len(run.rows("people")), refused(run)) == (persons, reason)
    assert largest_record(run) < 1_000


def test_no_summary_outgrows_a_kafka_record():
    def flood(batch):
        names = [f"{batch} {number:🦊>900}" for number in range(50)]
        return event(batch, "a", tags=dict.fromkeys(names, "x"), counts=dict.fromkeys(names, 1))

    run = Run().feed([*map(flood, range(20)), event(100, "b")])
    assert not run.rejects
    assert 10_000 < max(len(row["body"].encode()) for row in run.rows("summaries")) < 200_000


@pytest.mark.parametrize("met_first", [False, True])
@pytest.mark.parametrize(
    "stranger",
    [
        {"player": "u2", "guest_id": "tablet"},
        {"player": "tablet", "account": "bob"},
        {"player": "u2", "guest_id": "u1"},
    ],
)
def test_shared_ids_merge_no_strangers_on_another_server(stranger, met_first):
    run = Run("people.shared_player_ids=true").feed([buys(0, "u1", 1, guest_id="tablet")])
    if met_first:
        run.feed([event(1, name, server="na") for name in ("tablet", "u1")])
    run.feed([buys(2, amount=10, server="na", **stranger)])
    assert sorted(row["spend"] for row in run.rows("people")) == [1, 10]


@pytest.mark.parametrize("minutes", [-600, 5])
def test_an_old_event_of_another_account_does_not_take_a_device_over(minutes):
    run = Run().feed([event(each, "tablet", account="ann") for each in (0, 10)])
    run.feed([buys(minutes, "tablet", 1, account="bob")])
    ann = run.row("people", account="ann")
    assert ann["online"]
    assert run.row("players")["person"] == ann["person"]


def test_a_guest_who_was_erased_and_plays_again_is_claimed_again():
    run = Run().feed([event(0, "device"), event(1, "u1", guest_id="device")])
    run.feed([event(2, "device", type="erase"), event(100, "device")])
    assert people(run) == ["device", "u1"]
    assert people(run.feed([event(101, "u1", guest_id="device")])) == ["device u1"]


def test_play_on_a_character_past_the_limit_leaves_no_account_that_erasure_would_miss():
    run = Run("people.max_characters=2")
    run.feed(event(0, name, account="annabel") for name in "abc")
    run.feed([event(1, "a", type="erase"), event(1, "b", type="erase")])
    run.feed([buys(2, "c", 1), event(3, "c", type="erase")])
    assert not [name for name, value in run.restart().saved.items() if b"annabel" in value]
