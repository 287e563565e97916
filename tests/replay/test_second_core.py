import gzip
import multiprocessing
import os
import sys
import tempfile
import time

import orjson
import pyarrow
import pyarrow.parquet
import pytest

from playpulse.progress import spooled
from playpulse.second_core import run_beside
from schemas.errors import PlaypulseError, SettingsError
from tests.driving import at

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only there does playpulse fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]


def refuse():
    raise SettingsError("no")


def test_a_spool_that_was_filled_elsewhere_can_be_read_and_written(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_bytes(b"\n".join(orjson.dumps({"ts": at(minute)}) for minute in (3, 1, 2)))
    with spooled([str(log)], None, False, meanwhile=[os.getpid]) as spool:
        later = spool.after(spool.logs[0], 1)
        assert [record.line for record in spool.records([later])] == [2, 3]
        assert [record.line for record in spool.records()] == [2, 3, 1]


def test_no_temporary_file_is_left(tmp_path, monkeypatch):
    log, temporary = tmp_path / "log.parquet", tmp_path / "tmp"
    pyarrow.parquet.write_table(pyarrow.table({"ts": [1772395380], "player": ["A"]}), log)
    log.write_bytes(gzip.compress(log.read_bytes()))
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with spooled([str(log)], None, False, meanwhile=[os.getpid]) as spool:
        assert spool.logs[0].records == 1
    assert not list(temporary.iterdir())


def test_no_chore_is_begun_once_the_work_has_failed():
    before = set(multiprocessing.active_children())

    def until_it_ends():
        for process in set(multiprocessing.active_children()) - before:
            process.join()

    with pytest.raises(SettingsError, match="no"):
        run_beside(refuse, [until_it_ends, lambda: pytest.fail("begun")])


def test_a_failing_chore_ends_the_work():
    before = multiprocessing.active_children()
    with pytest.raises(SettingsError):
        run_beside(lambda: time.sleep(600), [refuse])
    assert multiprocessing.active_children() == before


def test_a_process_that_dies_is_reported():
    with pytest.raises(PlaypulseError, match="status 9"):
        run_beside(lambda: os._exit(9), [])
