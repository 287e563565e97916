"""What a worker keeps, and what it repairs, when partitions change hands."""

import signal
from pathlib import Path

import pytest

from tests.delivery.streaks import STREAK
from tests.live.checks import count, event, produce

pytestmark = pytest.mark.slow

SLEEPS_ON_ITS_ROWS = """
import os, signal, sys
from sinks.store import Store
insert, slept = Store.insert_all, []
def sleepy(self, rows):
    encoded = [block.encode() for blocks in rows for block in blocks.by_kind.values()]
    if not slept and b"gone" in b"".join(encoded):
        slept.append(os.kill(os.getpid(), signal.SIGSTOP))
        insert(self, rows)
        print("inserted late", file=sys.stderr, flush=True)
    else:
        insert(self, rows)
Store.insert_all = sleepy
"""


def test_a_partition_that_stays_put_is_not_loaded_again(live):
    live.settings += [*STREAK, "kafka.partitions=2"]

    def loads():
        states = ("fresh", "restored", "kept")
        return [stayer.metric("playpulse_loads_total", state=state) for state in states]

    produce(live, [event("a", server=server) for server in "abcd"])
    stayer = live.start_worker()
    live.wait_until_saved()
    visitor = live.start_worker()
    live.wait_for(lambda: [w.metric("playpulse_partitions") for w in live.workers] == [1, 1])
    assert loads() == [2, 0, 1]

    live.wait_until_saved()
    assert visitor.stop() == 0
    live.wait_for(lambda: stayer.metric("playpulse_partitions") == 2)
    assert loads() == [2, 1, 2]


def test_a_woken_zombie_does_not_bring_an_erased_player_back(live):
    live.settings += [*STREAK, "kafka.partitions=1"]
    zombie = live.start_worker(fault=SLEEPS_ON_ITS_ROWS)
    live.wait_for(zombie.ready)
    produce(live, [event("gone"), event("stays")])
    status = f"/proc/{zombie.process.pid}/status"
    live.wait_for(lambda: "stopped" in Path(status).read_text())

    produce(live, [event("gone", type="erase")])
    live.start_worker()
    live.wait_until_saved()
    live.wait_for(lambda: count(live, "events WHERE player = 'gone'") == 0)
    zombie.process.send_signal(signal.SIGCONT)
    live.wait_for(lambda: "inserted late" in zombie.log)
    tables = ("events", "sessions", "players")
    live.wait_for(lambda: not any(count(live, f"{t} WHERE player = 'gone'") for t in tables), 90)
    assert all(count(live, f"{table} WHERE player = 'stays'") == 1 for table in tables)
