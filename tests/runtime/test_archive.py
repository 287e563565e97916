"""Dormant characters are compressed together, which changes no result."""

import itertools
import random
from dataclasses import dataclass
from datetime import datetime

import orjson
import pytest

from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from processors.play import dormancy
from processors.runtime import checkpoint
from processors.runtime.archive import PAGES, expand
from processors.runtime.state import ARCHIVE, Declared, State
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from schemas.time import DAY, to_millis
from tests.driving import Run, at
from tests.runtime.visitors import VISITORS, archived, long_after_a_visit


@pytest.fixture
def archiving(monkeypatch):
    return lambda: monkeypatch.setattr(dormancy, "LEAST_CHARACTERS", 0)


@pytest.mark.slow
def test_archiving_changes_no_result(archiving):
    events = [*map(orjson.loads, Game(Scenario(70, 3), keep_truth=False).lines())]
    for event in events:
        event["ts"] = to_millis(datetime.fromisoformat(event["ts"]))

    def play():
        run, seen = Run("churn.horizon_days=4", "retention.idle_player_days=11"), set()
        for lap in range(2):
            # The same play comes again after two weeks, and only a few keep the clock going.
            for event in events:
                run.feed([event | {"ts": event["ts"] + 14 * lap * DAY, "id": None}])
            for hours in range(72, 14 * 24, 12):
                ts = events[0]["ts"] + 14 * lap * DAY + hours * DAY // 24
                run.feed({"ts": ts, "server": "ashfall", "player": f"r{n}"} for n in range(9))
                seen |= archived(run.restart() if hours % 120 == 0 else run.flush(), "ashfall")
        return run, seen

    plain, nobody = play()
    archiving()
    packed, dormant = play()
    assert not nobody and len(dormant) >= 2 * dormancy.PAGE
    assert packed.tables() == plain.tables()
    assert packed.messages == plain.messages


def test_the_dormant_have_no_records_of_their_own_until_they_return(archiving):
    archiving()
    run = long_after_a_visit().restart()
    gone = sorted(archived(run))
    assert len(gone) == 32 and set(gone) < set(VISITORS)
    assert not [name for name in run.saved if name.startswith('["main"') and gone[0] in name]
    characters = run.engine.play.worlds["main"].characters
    assert len(characters) == len(characters.names()) == 46
    assert characters.peek(gone[0]).level == 3 and gone[0] in archived(run)

    run.feed([{"ts": at(days=9), "player": gone[0], "xp": 5}]).restart()
    assert archived(run) == set(gone[1:])
    assert run.row("players", player=gone[0])["sessions"] == 2
    assert run.row("levels", player=gone[0])["xp"] == 12


def test_an_erasure_reaches_into_the_archive(archiving):
    archiving()
    run = long_after_a_visit().restart()
    erased, neighbour = sorted(archived(run))[:2]
    run.feed([{"ts": at(days=9), "player": erased, "type": "erase"}]).restart()
    pages = run.engine.play.worlds["main"].state.scalars(ARCHIVE).items.values()
    held = repr([*map(expand, pages), run.saved])
    assert erased not in held and neighbour in archived(run)


def test_a_checkpoint_on_its_way_does_not_see_who_returns_meanwhile(archiving):
    archiving()
    at_once, slowly = long_after_a_visit(), long_after_a_visit()
    stream = slowly.engine.stream_changes()
    taken = dict(itertools.islice(stream, 5))
    slowly.feed({"ts": at(days=9), "player": name} for name in VISITORS)
    assert taken | dict(stream) == at_once.engine.take_changes()


def test_a_damaged_page_is_named_as_damage(archiving):
    archiving()
    saved = long_after_a_visit().restart().saved
    page = saved[name := f'["main","{PAGES}","1"]']
    with pytest.raises(PlaypulseError, match="the checkpoint is damaged"):
        Engine.restore(saved | {name: page[:5] + bytes(len(page) - 5)})


def test_a_restore_does_not_copy_a_page():
    """The copies would double the memory of a game whose players are mostly gone."""

    @dataclass
    class Note:
        text: str = ""

    declared, state = Declared("note", "character", Note), State()
    note = Note(random.Random(1).randbytes(3 * checkpoint.CHUNK_BYTES).hex())
    state.store(declared).put("ann", note)
    state.archive(["ann"])
    parts = checkpoint.take_changes("main", state)
    saved = dict(itertools.chain(checkpoint.header(Analysis(), [declared, ARCHIVE]), *parts))
    restored = checkpoint.Restored(saved, [declared, ARCHIVE]).states["main"]
    assert restored.scalars(ARCHIVE).items["1"] is saved[f'["main","{PAGES}","1"]']
    assert restored.store(declared).get("ann") == note


def test_archived_records_are_converted_to_a_new_layout():
    @dataclass
    class Before:
        wins: int = 0

    @dataclass
    class After:
        losses: int = 9
        wins: int = 0

    old, new = (Declared("score", "character", kind) for kind in (Before, After))
    state = State()
    state.store(old).put("ann", Before(3))
    state.archive(["ann"])
    parts = checkpoint.take_changes("main", state)
    saved = dict(itertools.chain(checkpoint.header(Analysis(), [old, ARCHIVE]), *parts))
    assert [name for name in saved if name.startswith("[")] == [f'["main","{PAGES}","1"]']

    restored = checkpoint.Restored(saved, [new, ARCHIVE])
    assert restored.states["main"].store(new).get("ann") == After(losses=9, wins=3)
    ((_, rewritten),) = restored.converted
    assert new.codec.decode(expand(rewritten)["score"]["ann"]) == After(9, 3)
