"""Logs that are read in portions, by several processes, are those that one process reads."""

import gzip
import multiprocessing
import random
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import replace

import orjson
import pyarrow.parquet
import pytest

from playpulse.progress import progress_bar
from schemas.errors import PlaypulseError
from streams import children
from streams.logs import archive, csv_table, find_logs
from streams.logs.period import ALWAYS, Period
from streams.ordering import Spool
from streams.replay import readers
from tests.driving import at

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only there does playpulse fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]

MAPPING = '[fields]\nts = "ts"\nplayer = "player"\nserver = "server"\n[skip]\nplayer = "p3"'


@pytest.fixture(autouse=True)
def small_portions(monkeypatch):
    # These readers never touch the chDB that other tests have loaded.
    monkeypatch.setattr(children, "can_fork", lambda: True)
    monkeypatch.setattr(readers, "can_fork", lambda: True)
    monkeypatch.setattr(readers, "BYTES_A_READER", 1)
    monkeypatch.setattr(archive, "BLOCK_BYTES", 4_000)
    monkeypatch.setattr(csv_table, "BATCH_ROWS", 20)


def rows():
    """Out of order and with many equal times. Most of the middle has no time at all."""
    chance = random.Random(1)
    for number in range(2_000):
        ts = "never" if chance.random() < 0.4 or 600 < number < 1_100 else at(chance.randrange(50))
        yield {"ts": str(ts), "player": f"p{number % 9}", "server": chance.choice("ab")}


def written(form):
    table = list(rows())
    if form == "csv":
        return "\n".join(map(",".join, [table[0], *(row.values() for row in table)])).encode()
    if form == "log":
        return "\n".join(" ".join(map("=".join, row.items())) for row in table).encode()
    if form == "parquet":
        sink = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(table), sink)
        return sink.getvalue().to_pybytes()
    native = [row | {"ts": int(row["ts"]) if row["ts"].isdigit() else None} for row in table]
    if form == "json":
        return orjson.dumps(native, option=orjson.OPT_INDENT_2)
    lines = b"\n".join(map(orjson.dumps, native))
    return gzip.compress(lines, compresslevel=0) if form == "jsonl.gz" else lines


@contextmanager
def read(logs, processes):
    spool = Spool(with_headers=True)
    with spool, readers.Readers(logs, spool, processes, progress_bar) as reading:
        reading.are_done(timeout=None)
        yield spool


def beginning(spool):
    """What tells that a log has grown."""
    content = spool.content_until(spool.logs[0], 1_500)
    return content.received, content.mapped, content.last


@pytest.mark.parametrize(
    ("form", "mapped", "period"),
    [
        ("jsonl", False, ALWAYS),
        ("jsonl", True, Period(at(10), at(30))),
        ("jsonl.gz", False, ALWAYS),
        ("json", False, ALWAYS),
        ("csv", True, ALWAYS),
        ("log", True, ALWAYS),
        ("parquet", True, ALWAYS),
    ],
)
def test_portions_give_the_records_and_the_digests_of_the_whole(tmp_path, form, mapped, period):
    (large := tmp_path / f"large.{form}").write_bytes(written(form))
    (small := tmp_path / "small.jsonl").write_bytes(written("jsonl")[:300])
    (mapping := tmp_path / "m.toml").write_text(MAPPING)
    logs = list(find_logs([str(large), str(small)], str(mapping) if mapped else None, period))
    with Spool(with_headers=True) as whole, read(logs, 5) as spool:
        for log in logs:
            whole.add(log)
        assert list(spool.records()) == list(whole.records())
        for ours, theirs in zip(spool.logs, whole.logs, strict=True):
            assert replace(ours, runs=[], aside=[]) == replace(theirs, runs=[], aside=[])
        assert beginning(spool) == beginning(whole)
        assert set(spool.logs[0].servers) == {"a", "b"}
    assert sum(any(c.entries for c in logs[0].portion(n, 5).chunks()) for n in range(5)) > 1


def test_a_file_that_grows_between_two_readers_gives_each_line_once(tmp_path):
    lines = [orjson.dumps({"ts": at(n), "player": "A"}) + b"\n" for n in range(2_000)]
    (file := tmp_path / "log.jsonl").write_bytes(b"".join(lines[:1_000]))
    (log,) = find_logs([str(file)], None)
    first = list(log.portion(0, 2).chunks())
    file.write_bytes(b"".join(lines))
    chunks = first + list(log.portion(1, 2).chunks())
    assert [entry.line for chunk in chunks for entry in chunk.entries] == list(range(1, 2_001))


def test_a_readers_error_ends_the_others_and_no_file_is_left(tmp_path, monkeypatch):
    (tmp_path / "cut.jsonl.gz").write_bytes(written("jsonl.gz")[:-100])
    (tmp_path / "packed.parquet.gz").write_bytes(gzip.compress(written("parquet")))
    logs, before = list(find_logs([str(tmp_path)], None)), multiprocessing.active_children()
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with pytest.raises(PlaypulseError, match=r"cut\.jsonl\.gz is cut short"), read(logs, 3):
        pass
    assert multiprocessing.active_children() == before
    assert not list(temporary.iterdir())
