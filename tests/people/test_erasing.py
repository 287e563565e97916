"""The stages' side of an erasure, and what always holds of identity."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.summaries import EraseOrder
from tests.driving import Run, at


def naming(run, name):
    saved = run.restart().saved
    return {key for key, value in saved.items() if name in key or name.encode() in value}


def family():
    visits = [
        {"player": "ann-phone"},
        {"player": "ann-pc", "account": "ann-account", "guest_id": "ann-phone"},
        {"player": "ann-alt", "account": "ann-account", "server": "na"},
        {"player": "tablet", "account": "ann-account"},
        {"player": "tablet", "account": "bob"},
        {"player": "carl"},
    ]
    run = Run("churn.min_examples=1", "churn.horizon_days=2", "rules.high_churn_risk.min_risk=0")
    for day in (0, 1, 3):
        run.feed(each | {"ts": at(days=day, hours=n)} for n, each in enumerate(visits))
    return run


def test_an_account_takes_all_its_characters_and_only_its_share_of_a_shared_one():
    run = family()
    assert len(naming(run, "ann-")) > 10
    run.engine.erase(EraseOrder(at(days=4), accounts=["ann-account"]))
    assert naming(run, "ann-") == set()
    assert {(order.player, *(order.owners or ["all"])) for order in run.erasures} == {
        ("ann-phone", "all"),
        ("ann-pc", "all"),
        ("ann-alt", "all"),
        ("tablet", "ann-account", ""),
    }
    run.feed([{"ts": at(days=5), "player": "tablet", "account": "bob"}])
    assert run.row("people", account="bob")["sessions"] == 4


def test_a_guest_id_names_its_whole_person():
    run = family()
    run.engine.erase(EraseOrder(at(days=4), characters=[("main", "ann-phone")]))
    assert naming(run, "ann-") == set()


def test_an_erase_event_takes_one_character_and_its_part_of_the_totals():
    run = family()
    before = run.row("people", account="ann-account")
    run.feed([{"ts": at(days=4), "player": "ann-alt", "server": "na", "type": "erase"}])
    after = run.row("people", account="ann-account")
    assert naming(run, "ann-alt") == set()
    assert (before["sessions"], after["sessions"], after["characters"]) == (12, 9, 3)


def test_a_character_that_comes_back_does_not_find_its_old_person():
    run = Run().feed([{"ts": at(), "player": "first", "guest_id": "second"}])
    run.feed([{"ts": at(1), "player": "first", "type": "erase"}, {"ts": at(2), "player": "first"}])
    run.feed([{"ts": at(3), "player": "second"}])
    assert len({row["person"] for row in run.rows("players")}) == 2


NAMES = st.sampled_from(["zqa", "zqb", "zqc", "zqd"])
ACCOUNTS = st.sampled_from(["zqx", "zqy", "zqz"])
SERVERS = st.sampled_from(["eu", "na"])
EVENTS = st.fixed_dictionaries(
    {"player": NAMES, "server": SERVERS, "ts": st.sampled_from([-3000, 0, 1, 45, 1500])},
    optional={
        "account": ACCOUNTS,
        "guest_id": NAMES,
        "registered": st.booleans(),
        "type": st.sampled_from(["presence", "other", "purchase", "cancel", "erase"]),
        "amount": st.just(1),
    },
)
ORDERS = st.builds(
    EraseOrder,
    st.just(0),
    st.just([]),
    st.lists(ACCOUNTS, max_size=1),
    st.lists(st.tuples(SERVERS, NAMES), max_size=1),
)


def played(records, shared, most, restart):
    run = Run(
        f"people.shared_player_ids={str(shared).lower()}",
        f"people.max_characters={most}",
        *("churn.min_examples=1", "churn.horizon_days=1", "rules.high_churn_risk.min_risk=0"),
    )
    minutes = 0
    for record in records:
        if isinstance(record, EraseOrder):
            run.engine.erase(record)
        else:
            run.feed([record | {"ts": at(minutes + record["ts"])}])
            minutes += max(record["ts"], 0)
        if restart:
            run.restart()
    return run


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.lists(EVENTS | EVENTS | ORDERS, min_size=5, max_size=20), st.booleans(), st.integers(2, 9)
)
def test_any_tangle_of_links_and_erasures_stays_sound(records, shared, most):
    run = played(records, shared, most, restart=False)
    assert run.tables() == played(records, shared, most, restart=True).tables()

    game = run.engine.people.game
    for person in game.people.values():
        assert 1 <= len(person.members) <= most
        for member in person.members:
            holders = game.identity.holders(member.server, member.player)
            assert [holder.id for holder in holders].count(person.id) == 1
            assert sum(each.member(member.server, member.player).current for each in holders) == 1

    for person in sorted(game.people.names()):
        run.engine.erase(EraseOrder(at(), persons=[person]))
    assert naming(run, "zq") == set()
    assert len(run.engine.people.game.people) == 0
