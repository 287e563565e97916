"""Sleeping, and checkpoints that are serialised while the engine goes on."""

import heapq
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playpulse.simulator import Game, Scenario
from processors import engine
from processors.crowd import TURN, Crowd
from processors.due_queue import DueQueue
from processors.saving import Saved, unpack
from tests.driving import Run, at


@pytest.fixture(scope="module")
def lines():
    return list(Game(Scenario(60, 8), keep_truth=False).lines())


def test_sleeping_changes_no_row_and_no_checkpoint(lines, monkeypatch):
    def play():
        run = Run("churn.horizon_days=2")
        for first in range(0, len(lines), 50):
            run.feed(lines[first : first + 50]).flush()
        run.feed([{"ts": 1_800_000_000, "player": "c7", "type": "erase", "server": "ashfall"}])
        return run

    wakeful = play()
    monkeypatch.setattr(engine, "ALWAYS_AWAKE", 0)
    sleepy = play()
    everyone, few = (run.engine.worlds["ashfall"].players for run in (wakeful, sleepy))
    assert few.awake < everyone.awake == len(everyone) == len(few)
    assert sleepy.tables() == wakeful.tables()
    assert sleepy.engine.take_changes() == wakeful.engine.take_changes()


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
    st.sampled_from(["put", "change", "remove", "rest", "save", "step"]), st.sampled_from("abc")
)


@given(st.lists(STEPS, max_size=60))
def test_a_crowd_is_a_dict_and_its_checkpoints_are_copies_of_it(steps):
    crowd, expected, saved = Crowd({}), {}, {}
    stream, promised = iter(()), {}

    def write(changes):
        for key, value in changes:
            if value is None:
                del saved[key]
            else:
                saved[key] = unpack(value)

    for number, (action, key) in enumerate([*steps, ("save", ""), ("save", "")]):
        if action == "put":
            crowd.put(key, [number])
            expected[key] = [number]
        elif action == "change" and key in expected:
            crowd.need(key).append(number)
            crowd.touch(key)
            expected[key] = [*expected[key], number]
        elif action == "remove":
            crowd.remove(key)
            expected.pop(key, None)
        elif action == "rest":
            crowd.rest(number * TURN)
        elif action == "step":
            write(itertools.islice(stream, 1))
        elif action == "save":
            write(stream)
            assert saved == promised
            stream, promised = crowd.take_changes(), dict(expected)
    assert {key: crowd.get(key) for key in crowd.names()} == expected


@given(st.lists(st.none() | st.tuples(st.integers(0, 9), st.sampled_from("abc")), max_size=80))
def test_the_queue_of_dues_agrees_with_heapq(steps):
    queue, heap = DueQueue(), []
    for step in steps:
        if step is not None:
            queue.push(*step)
            heapq.heappush(heap, step)
        elif heap:
            assert (queue.first_due, queue.pop()) == heapq.heappop(heap)


def test_no_two_saved_classes_share_a_name():
    places = {(kind.__name__, kind.__module__) for kind in Saved.__subclasses__()}
    assert len(dict(places)) == len(places)


def test_an_erasure_wakes_nobody_who_only_has_the_same_text():
    events = [{"ts": at(), "player": f"p{n}", "tags": {"build": "7"}} for n in range(20)]
    run = Run().feed(events).restart().feed([{"ts": at(), "player": "7", "type": "erase"}])
    assert run.engine.worlds["main"].players.awake == 0
