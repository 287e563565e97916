"""A short chaos run, and proof that its checker can fail."""

from random import Random

import pytest

from benchmarks.chaos.faults import Fault, schedule
from benchmarks.chaos.run import run
from benchmarks.chaos.traps import STEPS

CHECKPOINT_BEFORE_ROWS = """
import time
from sinks.store import Store
from streams.live.row_buffer import RowBuffer

put, insert = RowBuffer.put, Store.insert_all
async def put_and_forget(self, rows):
    await put(self, rows)
    return 0
def slow_insert(self, rows):
    time.sleep(1)
    insert(self, rows)
RowBuffer.put, Store.insert_all = put_and_forget, slow_insert
"""

ALERTS_BEFORE_THEIR_MARK = """
from streams.live.producer import Transactions

commit = Transactions.commit
async def commit_apart(self, outbox, offsets):
    if alerts := {tp: outbox.pop(tp) for tp in list(outbox) if tp.topic.endswith(".alerts")}:
        await commit(self, alerts, {})
    return await commit(self, outbox, offsets)
Transactions.commit = commit_apart
"""


def test_the_short_schedule_has_every_kind_of_fault_and_a_kill_at_every_step():
    faults = schedule(18, Random(1))
    assert {step for kind, step in faults if kind == "kill"} > set(STEPS)
    assert len({kind for kind, _ in faults}) == 8


@pytest.mark.slow
def test_faults_lose_nothing_and_repeat_nothing(kafka_process, clickhouse_process, tmp_path):
    faults = schedule(18, Random(1))
    verdict = run(faults, 1, kafka_process, clickhouse_process, tmp_path, outage_seconds=5)
    assert verdict.wrongs == []
    filled = "events sessions levels group_tasks forecasts churn_scores alerts dead_letters"
    assert all(verdict.rows[table] for table in filled.split())


@pytest.mark.slow
def test_the_checker_finds_a_wrong_commit_order(kafka_process, clickhouse_process, tmp_path):
    faults = [Fault("kill", "before an insert"), Fault("kill", "just after alerts commit")]
    wrong = CHECKPOINT_BEFORE_ROWS + ALERTS_BEFORE_THEIR_MARK
    verdict = run(faults, 1, kafka_process, clickhouse_process, tmp_path, fault=wrong)
    found = [wrong.split(", such as")[0].split(": ") for wrong in verdict.wrongs]
    kinds = {(what, how.split(" ", 1)[1]) for what, how in found}
    assert kinds >= {
        ("events", "missing"),
        ("the table events", "missing"),
        ("the topic of alerts", "too many"),
    }
