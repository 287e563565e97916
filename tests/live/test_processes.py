"""One worker command with several processes."""

import os
import re
import signal
import subprocess

import pytest

from tests.delivery.streaks import STREAK, streaks
from tests.live.checks import (
    assert_each_alert_was_published_once,
    assert_equals_the_topic_as_logged,
    count,
    produce,
)

pytestmark = pytest.mark.slow

SERVERS = [f"server-{number}" for number in range(8)]
AS_AT_A_TERMINAL = "import os; os.setpgid(0, 0)"


def start_two(live, **options):
    """The worker and its processes' pids, once both have a share of the partitions."""
    worker = live.start_worker("--set", "worker.processes=2", **options)

    def shares():
        return sorted(worker.metric("playpulse_partitions", process=each) for each in "12")

    live.wait_for(lambda: shares() == [2, 3] and worker.ready())
    return worker, [int(pid) for pid in re.findall(r"with the pid (\d+)", worker.log)]


def fire_everywhere(live, name):
    for server in SERVERS:
        events = [event[:-1] + b',"server":"%s"}' % server.encode() for event in streaks([name])]
        produce(live, events, key=server.encode())


def running(pids):
    listed = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, text=True
    )
    return [state for state in listed.stdout.split() if not state.startswith("Z")]


def test_processes_share_the_work_and_end_together_however_one_ends(live, receiver):
    live.settings += STREAK
    worker, pids = start_two(live, fault=AS_AT_A_TERMINAL)
    fire_everywhere(live, "ann")
    live.wait_for(lambda: worker.metric("playpulse_deliveries_total") == len(SERVERS))
    accepted = [
        worker.metric("playpulse_records_total", outcome="accepted", process=each) for each in "12"
    ]
    assert min(accepted) > 0
    assert sum(accepted) == 2 * len(SERVERS)
    assert worker.metric("playpulse_people_stage") == 1
    assert worker.get("/healthz") == (200, "process 1: ok\nprocess 2: ok\n")

    os.kill(pids[0], signal.SIGSTOP)
    try:
        health, up = worker.get("/healthz"), worker.metric("playpulse_process_up")
    finally:
        os.kill(pids[0], signal.SIGCONT)
    assert health == (503, "process 1: no answer (timed out)\nprocess 2: ok\n")
    assert up == 1
    live.wait_for(lambda: worker.ready() and worker.metric("playpulse_partitions") == 5)

    os.killpg(worker.process.pid, signal.SIGINT)
    assert worker.wait() == 0, worker.log
    assert sorted(re.findall(r"\[process (.)\] Stopping", worker.log)) == ["1", "2"]
    assert "Traceback" not in worker.log
    assert not running(pids)

    worker, pids = start_two(live)
    fire_everywhere(live, "bob")
    os.kill(pids[1], signal.SIGKILL)
    assert worker.wait() == 1
    assert worker.log.splitlines()[-1].startswith("Error: process 2 was killed by signal 9")
    assert "[process 1] Stopping" in worker.log
    assert not running(pids)

    worker, pids = start_two(live)
    fire_everywhere(live, "cy")
    live.wait_for(lambda: count(live, "deliveries WHERE status = 'delivered'") == 3 * len(SERVERS))
    assert len(running(pids)) == 2
    worker.stop(signal.SIGKILL)
    live.wait_for(lambda: not running(pids), seconds=30)
    assert sorted(re.findall(r"\[process (.)\] Stopping", worker.log)) == ["1", "2"]

    assert count(live, "events") == 6 * len(SERVERS)
    assert_each_alert_was_published_once(live)
    assert_equals_the_topic_as_logged(live)


def test_a_stop_during_the_start_is_clean_and_a_refusal_names_its_process(live):
    live.settings += STREAK
    worker = live.start_worker("--processes", 2)
    live.wait_for(lambda: "Started process 2" in worker.log, pause=0.02)
    assert worker.get("/readyz") == (503, "process 1: starting\nprocess 2: starting\n")
    assert worker.stop() == 0, worker.log
    assert "Traceback" not in worker.log

    produce(live, [b"no checkpoint"], key=b"mark", to="state", partition=0)
    done = live.run("worker", "--processes", 2, "--set", "web.port=0")
    assert done.returncode == 1
    assert re.fullmatch(
        r"Error: process . failed: .*mark is unreadable.*", done.stderr.splitlines()[-1]
    )
    assert "Traceback" not in done.stderr
