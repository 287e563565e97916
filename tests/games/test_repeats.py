"""Events that come twice, and files that come in any order."""

import signal
from collections import defaultdict
from random import Random

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playpulse.reports.daily import daily_activity
from playpulse.reports.game import describe_game
from playpulse.reports.scope import Scope
from schemas.tables import all_tables
from streams.partition import stored_ids
from tests.driving import Run
from tests.games.logs import DAY, LEAN, event, simulated
from tests.live.checks import assert_equals_the_topic_as_logged, count, produce, succeed, write_log

WEEK = 7 * 24 * 60
CASUAL = {"game": "casual", "players": 150, "days": 7, "late_minutes": 0}


def purchase(minutes, amount=10, **fields):
    return event(minutes, type="purchase", amount=amount, **fields)


def tables(store):
    selects = (f"SELECT * FROM {table.name} ORDER BY ALL" for table in all_tables())
    return [store.query(select).rows for select in selects]


def test_an_event_of_another_type_is_no_repeat():
    run = Run().feed([event(0, type="presence", id=1), purchase(6, id=1), purchase(7, id=1)])
    assert (run.row("players")["spend"], run.engine.counts.duplicates) == (10, 1)


def test_a_transaction_counts_once_however_late_and_so_does_its_refund():
    times = [(0, 10), (3 * WEEK, 10), (4 * WEEK, -4), (5 * WEEK, -4), (6 * WEEK, -1)]
    run = Run("retention.idle_player_days=5", "churn.horizon_days=1")
    run.feed(purchase(minutes, amount, transaction_id="t") for minutes, amount in times)
    run.feed([purchase(7 * WEEK, player="B", guest_id="A", transaction_id="t")])
    assert (run.row("people")["spend"], run.engine.counts.duplicates) == (5, 3)


def test_a_persons_other_ids_do_not_count_their_transaction_again():
    guest = [purchase(0, player="g", transaction_id="t"), event(1, guest_id="g", account="x")]
    again = [purchase(2, transaction_id="t"), purchase(3, transaction_id="u")]
    run = Run().feed([*guest, *again, purchase(4, player="B", account="x", transaction_id="u")])
    assert run.row("people")["spend"] == 20
    run.feed(event(5, player, "erase") for player in "gA").restart()
    assert not [key for key in run.saved if key.startswith('["main","transactions')]


@pytest.mark.slow
@settings(max_examples=3)
@given(st.integers(0, 2**32))
def test_repeating_any_part_of_a_log_changes_no_row(replay, store, monkeypatch, seed):
    monkeypatch.setattr(stored_ids, "PAGE_ROWS", 300)
    events, rng = simulated(**CASUAL)[0], Random(seed)
    replay(events, *LEAN, replace=True)
    once = tables(store)

    start, stop = sorted(rng.sample(range(1, len(events)), 2))
    assert replay(events[start:stop], *LEAN).duplicates == stop - start
    assert tables(store) == once

    again = rng.sample(events[:stop], stop // 3)
    summary = replay(events[:stop] + again + events[stop:], *LEAN, as_logged=True, replace=True)
    assert summary.duplicates == len(again)
    assert tables(store) == once


def test_ids_that_a_busy_player_pushed_out_of_the_window_are_still_known(replay):
    events = [event(n / 100, id=n) for n in range(2_500)]
    summary = replay([*events, event(0, id="new"), *events], *LEAN, as_logged=True)
    assert (summary.accepted, summary.duplicates) == (2_501, 2_500)


def test_a_resumed_run_does_not_take_its_own_stored_rows_for_repeats(replay, store, monkeypatch):
    days = [[event(day * 1440 + n, f"p{n}", id=f"{day} {n}") for n in range(6)] for day in range(9)]
    replay([each for day in days[:1] + days[2:] for each in day])
    with monkeypatch.context() as patch:
        patch.setattr("streams.replay.run._screen_letters", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            replay(days[1])
    assert store.query("SELECT count() FROM events").rows == [[54]]
    assert replay(days[1]).accepted == 6


@pytest.mark.slow
def test_sending_a_file_twice_counts_it_once_through_a_crash_and_forwards(live, tmp_path):
    events = simulated(**CASUAL)[0]
    log = write_log(tmp_path / "game.jsonl", lines := list(map(orjson.dumps, events)))
    worker = live.start_worker()
    live.wait_for(worker.ready)
    for _ in range(2):
        succeed(live, "send", log)
    worker.stop(signal.SIGKILL)
    for partition in range(live.topics().partitions):
        produce(live, lines[:200], partition=partition)
    worker = live.start_worker()
    live.wait_until_saved()
    assert worker.stop() == 0
    assert count(live, "events") == len(events)
    paid = sum(each.get("amount", 0) for each in events)
    assert live.query("SELECT sum(spend) FROM people")[0][0] == pytest.approx(paid)
    assert_equals_the_topic_as_logged(live)


@pytest.mark.parametrize("scenario", [CASUAL | {"players": 400}, {"players": 40, "days": 5}])
@settings(max_examples=2)
@given(st.integers(0, 2**32))
@pytest.mark.slow
def test_daily_files_in_any_order_give_the_same_figures(replay, store, scenario, seed):
    events, truth = simulated(**scenario)
    files, quick = defaultdict(list), [*LEAN, "churn.enabled=false", "groups.enabled=false"]
    for each in events:
        files[each["ts"] // DAY].append(each)
    order = Random(seed).sample(sorted(files), len(files)) if seed else sorted(files, reverse=True)
    for place, day in enumerate(order):
        replay(files[day], *quick, replace=not place)

    days = daily_activity(store, Scope.of(describe_game(store)))
    assert len(days) == scenario["days"]
    for day in days:
        assert day.actives == sum(day.day in person.active_days for person in truth.people)
    ((spend,),) = store.query("SELECT sum(spend) FROM people").rows
    assert spend == pytest.approx(sum(person.spend.get("USD", 0) for person in truth.people))
    seconds = sum(row["seconds"] for row in Run(*quick).feed(events).rows("sessions"))
    for table in ("sessions", "players"):
        assert store.query(f"SELECT sum(seconds) FROM {table}").rows[0][0] == pytest.approx(
            seconds, 0.01
        )
