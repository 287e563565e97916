"""Unloading, and checkpoints that are serialized while the engine goes on."""

import heapq
import itertools

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playpulse.simulator import Game, Scenario
from processors.play import worlds
from processors.play.groups.acquaintance import TIES
from processors.runtime import stage
from processors.runtime.codec import RecordCodec
from processors.runtime.due_queue import DueQueue
from processors.runtime.store import TURN, LazyStore
from schemas.tables.players import PlayerRow
from schemas.time import HOUR
from tests.driving import Run, at


@pytest.fixture(scope="module")
def lines():
    return list(Game(Scenario(60, 8), keep_truth=False).lines())


@pytest.mark.slow
def test_unloading_changes_no_row_and_no_checkpoint(lines, monkeypatch):
    def play():
        run = Run("churn.horizon_days=2")
        for first in range(0, len(lines), 50):
            run.feed(lines[first : first + 50]).flush()
        run.feed([{"ts": 1_800_000_000, "player": "c7", "type": "erase", "server": "ashfall"}])
        return run

    loaded = play()
    monkeypatch.setattr(stage, "ALWAYS_LOADED", 0)
    unloaded = play()
    everyone, few = (run.engine.play.worlds["ashfall"].characters for run in (loaded, unloaded))
    assert few.loaded < everyone.loaded == len(everyone) == len(few)
    assert unloaded.tables() == loaded.tables()
    assert unloaded.engine.take_changes() == loaded.engine.take_changes()


def test_unloading_whole_worlds_changes_no_result(lines, monkeypatch):
    def play(restart):
        run = Run("churn.horizon_days=2")
        for number, event in enumerate(map(orjson.loads, lines[:2_500])):
            run.feed([event | {"server": f"s{int(event['player'][1:]) % 7}"}])
            if restart and number % 600 == 0:
                run.restart()
        last = run.row("clocks", server="")["newest"]
        for hours in (1, 7, 30):
            run.engine.tick(last + hours * HOUR)
            run.restart()
        run.engine.configure(Run("sessions.idle_minutes=10").engine.settings)
        return run.feed([{"ts": last, "player": "late", "server": "s1"}]).restart()

    loaded = play(restart=False)
    monkeypatch.setattr(worlds, "MOST_LOADED", 3)
    unloaded = play(restart=True)
    assert len(unloaded.engine.play.worlds.loaded) <= 3 < len(unloaded.engine.play.worlds)
    assert unloaded.tables() == loaded.tables()
    assert unloaded.messages == loaded.messages


@pytest.mark.slow
def test_changes_are_those_of_the_moment_when_they_were_asked_for(lines):
    half = len(lines) // 2
    at_once, slowly = Run().feed(lines[:half]), Run().feed(lines[:half])
    stream, taken = slowly.engine.stream_changes(), {}
    for first in range(half, len(lines), 200):
        slowly.feed(lines[first : first + 200]).flush()
        taken |= itertools.islice(stream, 3)
    assert taken | dict(stream) == at_once.engine.take_changes()
    assert slowly.engine.take_changes() == at_once.feed(lines[half:]).engine.take_changes()


STEPS = st.tuples(
    st.sampled_from(["put", "change", "remove", "unload", "unload one", "export", "save", "step"]),
    st.sampled_from("abc"),
)


@given(st.lists(STEPS, max_size=60), st.booleans())
def test_a_store_is_a_dict_and_its_checkpoints_are_copies_of_it(steps, resident):
    codec, expected, saved = RecordCodec({}), {}, {}
    store, stream, promised = LazyStore(codec, list, {}, {}, resident), iter(()), {}

    def write(changes):
        for key, before, after in changes:
            assert saved.pop(key, None) == (before and codec.decode(before))
            if after is not None:
                saved[key] = codec.decode(after)

    for number, (action, key) in enumerate([*steps, ("save", ""), ("save", "")]):
        if action == "put":
            store.put(key, [number])
            expected[key] = [number]
        elif action == "change" and key in expected:
            store.need(key).append(number)
            expected[key] = [*expected[key], number]
        elif action == "remove":
            store.remove(key)
            expected.pop(key, None)
        elif action == "unload":
            store.unload_unused(number * TURN)
        elif action == "unload one":
            store.unload(key)
        elif action == "export":
            values, checkpointed = store.export()
            store = LazyStore(codec, list, dict(values), checkpointed, resident)
        elif action == "step":
            write(itertools.islice(stream, 1))
        elif action == "save":
            write(stream)
            assert saved == promised
            stream, promised = store.take_changes() or iter(()), dict(expected)
    assert {key: store.get(key) for key in store.names()} == expected


@given(st.lists(st.none() | st.tuples(st.integers(0, 9), st.sampled_from("abc")), max_size=80))
def test_the_queue_of_dues_agrees_with_heapq(steps):
    queue, heap = DueQueue(), []
    for step in steps:
        if step is not None:
            queue.push(*step)
            heapq.heappush(heap, step)
        elif heap:
            assert (queue.first_due, queue.pop()) == heapq.heappop(heap)


def test_an_erasure_loads_only_those_who_have_met_the_player():
    pairs = [{"ts": at(n // 2), "player": f"p{n}", "group": f"g{n // 2}"} for n in range(40)]
    run = Run().feed(
        [*pairs, {"ts": at(600), "player": "p0"}, {"ts": at(600), "player": "p0", "type": "erase"}]
    )
    run.restart().feed([{"ts": at(601), "player": "p7", "type": "erase"}])
    world = run.engine.play.worlds["main"]
    assert (world.characters.loaded, world.state.store(TIES).loaded) == (0, 1)
    assert run.engine.people.game.people.loaded == 0


@pytest.mark.slow
def test_flushing_in_slices_changes_no_row(lines):
    whole, sliced = Run().feed(lines), Run()
    for first in range(0, len(lines), 7):
        sliced.feed(lines[first : first + 7])
        for each in (sliced.engine.play, sliced.engine.people):
            each.flush_some(first % 11)
        if first % 350 == 0:
            sliced.flush()
    assert sliced.tables() == whole.tables()


def test_a_slice_of_a_flush_has_no_more_players_than_asked_for():
    run = Run().feed({"ts": at(), "player": f"p{n}"} for n in range(5))
    play = run.engine.play
    for spare, players in [(0, 3), (1, 2), (3, 0)]:
        assert play.flush_some(3) == spare
        assert len(play.take_finished_rows().get(PlayerRow, [])) == players
