"""What makes the engine raise is left out, with all of its effect, and the rest goes on."""

import signal
import time

import orjson
import pytest

from tests.live.checks import assert_equals_the_topic_as_logged, count, event, messages, produce

pytestmark = pytest.mark.slow

# Each raises only when its work is done, so a memory that was kept would show it.
BUGS = """
from functools import partial, partialmethod
from processors.play.stage import PlayStage
from schemas.tables.sessions import SessionRow

process = PlayStage.process

def failing_close(close, key):
    close(key)
    if key.startswith("cursed"):
        raise KeyError(key)

def failing_process(self, event, *more):
    for timer in (t for world in self.worlds.loaded.values() for t in world.timers._timers):
        if timer.name == "sessions" and not isinstance(timer.fire, partial):
            timer.fire = partial(failing_close, timer.fire)
    process(self, event, *more)
    if event.task == "poison":
        raise ZeroDivisionError("a secret")

def failing_take(self, take):
    rows = take(self)
    if "unwritable" in repr(rows.get(SessionRow)):
        raise OverflowError
    return rows

PlayStage.process = failing_process
for name in ("take_rows", "take_finished_rows"):
    setattr(PlayStage, name, partialmethod(failing_take, getattr(PlayStage, name)))
"""

DIES_AFTER_THE_NOTE = """
import os
from streams.partition.commits import Commits
note = Commits.note
async def note_and_die(*arguments):
    await note(*arguments)
    os.kill(os.getpid(), 9)
Commits.note = note_and_die
"""


def letters(live):
    found = messages(live, "dead-letters")
    assert len(found) == count(live, "dead_letters")
    return found


def test_a_record_a_timer_and_an_unwritable_row_are_each_left_out(live):
    live.settings.append("kafka.partitions=2")
    began = time.time() - 7200
    poison = event("a", ts=began + 1, task="poison", xp=1000)
    # The world's partition is 1, so these come in one forward.
    produce(live, [event("a", ts=began, xp=1), poison, event("a", ts=began + 2, xp=2)], partition=0)
    dying = live.start_worker(fault=BUGS + DIES_AFTER_THE_NOTE)
    assert dying.wait() == -signal.SIGKILL

    later = [event("cursed", ts=began + 3), event("unwritable", ts=began + 4), event("b")]
    produce(live, later, partition=1)
    worker = live.start_worker(fault=BUGS)
    live.wait_until_saved()
    assert worker.metric("playpulse_engine_failures_total") == 2
    assert worker.stop() == 0

    sessions = live.query("SELECT player, xp, open FROM sessions ORDER BY player")
    assert [(player, bool(open)) for player, _, open in sessions] == [
        (b"a", False),
        (b"b", True),
        (b"cursed", True),
    ]
    assert sessions[0][1] == 3
    found = {letter["reason"].split(" at ")[0]: letter for letter in letters(live)}
    assert found.keys() == {
        "engine failure: ZeroDivisionError",
        "engine failure: OverflowError",
        "timer failure: KeyError",
    }
    assert found["engine failure: ZeroDivisionError"]["origin"] == f"{live.prefix}.events:0:1"
    raws = [raw for (raw,) in live.query("SELECT raw FROM dead_letters ORDER BY reason")]
    assert raws[:2] == [later[1], poison]
    assert orjson.loads(raws[2])["key"] == "cursed"
    assert not any(b"a secret" in r.value for t in ("events", "dead-letters") for r in live.read(t))
    notes = {r.key: r.value for r in live.read("state") if b"failed at" in r.key}
    assert set(notes.values()) == {None}
    # This process's engine has no bugs, so it can know of them only from the log.
    assert_equals_the_topic_as_logged(live)


def test_a_flood_of_failures_costs_few_loads(live):
    live.settings.append("kafka.partitions=1")
    began = time.time() - 7200
    tasks = [{"task": "poison"}, {"task": "sound"}]
    flood = [event(f"cursed{n}", ts=began + n, **tasks[n % 2]) for n in range(400)]
    produce(live, [*flood, event("last")])
    worker = live.start_worker(fault=BUGS)
    live.wait_until_saved()
    assert worker.metric("playpulse_loads_total") <= 8
    assert worker.stop() == 0
    causes = [letter["cause"] for letter in letters(live)]
    assert causes.count("engine failure") == causes.count("timer failure") == 200
    assert count(live, "events") == count(live, "sessions WHERE open") == 201
    assert_equals_the_topic_as_logged(live)
