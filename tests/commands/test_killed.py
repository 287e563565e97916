"""A command that is killed leaves no process and no file behind."""

import gzip
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pyarrow.parquet
import pytest

from playpulse.temporary import temporary_folder
from tests.cli import ROOT, command
from tests.driving import at

READER = """
import os, socket, sys
from streams.children import Child
def work(parent):
    print(os.getpid(), flush=True)
    {}
first, second = Child(lambda parent: parent.receive(), "waits"), Child(work, "works")
second.receive()
"""
HOLDER = """
import os, sys
from playpulse.temporary import temporary_folder
with temporary_folder() as folder:
    (folder / "rows").write_text("ann")
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def started(arguments, folder, **options):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    env = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(
        arguments, cwd=ROOT, env=env, start_new_session=True, bufsize=0, **pipes, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def assert_nothing_is_left(process, folder, number=signal.SIGKILL):
    assert process.wait(30) == -number
    # Every descendant holds this pipe, so it ends with the last of them.
    assert select.select([process.stdout], [], [], 30)[0], "a process is still running"
    assert process.stdout.read(1) == b""
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("work", ["while True: pass", "os.read(0, 1)", "os.read({}, 1)"])
def test_children_end_with_their_parent(tmp_path, work):
    ours, theirs = socket.socketpair()
    program = [sys.executable, "-c", READER.format(work.format(theirs.fileno()))]
    with ours, theirs, started(program, tmp_path, pass_fds=[theirs.fileno()]) as process:
        assert int(process.stdout.readline()) != process.pid
        process.kill()
        assert_nothing_is_left(process, tmp_path)


def test_a_replay_leaves_no_copy_of_its_input(tmp_path):
    with started(command("replay", "-", "--dry-run"), tmp_path) as process:
        # This is more than a pipe holds, so the copy has begun when the write returns.
        process.stdin.write(b'{"player": "ann"}\n' * 100_000)
        process.kill()
        assert_nothing_is_left(process, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "number"), [("demo", signal.SIGKILL), ("backtest", signal.SIGTERM)]
)
def test_a_temporary_store_goes_with_its_command(tmp_path, name, number):
    (folder := tmp_path / "tmp").mkdir()
    events = ({"ts": at(minute), "player": f"p{minute % 99}"} for minute in range(30_000))
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    with started(command(name, *(["--port", 0] if name == "demo" else [log])), folder) as process:
        if name == "demo":
            assert process.stdout.readline().startswith(b"The dashboard")
        while not any(folder.glob("playpulse-*/*/metadata")):
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, number)
        assert_nothing_is_left(process, folder, number)


def test_a_folder_that_a_power_cut_left_goes_and_one_in_use_stays(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with started([sys.executable, "-c", HOLDER], tmp_path) as process:
        process.stdout.readline()
        (in_use,) = tmp_path.iterdir()
        (tmp_path / f"{in_use.name}-old" / "data").mkdir(parents=True)
        with temporary_folder() as own:
            assert set(tmp_path.iterdir()) == {in_use, own.parent}
        process.kill()
        assert_nothing_is_left(process, tmp_path)


def test_parquet_is_read_from_a_nameless_copy(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"ts": [at()], "player": ["A"]}), tmp_path / "log")
    for data in (plain := (tmp_path / "log").read_bytes(), gzip.compress(plain)):
        with started(command("replay", "-", "--dry-run", "--json"), tmp_path) as process:
            assert json.loads(process.communicate(data)[0])["accepted"] == 1
