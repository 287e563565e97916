"""Input past a stated limit is refused by a process with little memory."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xopen import xopen

from tests.cli import ROOT
from tests.logs.workbooks import SHEET, rewritten, workbook

T = b"2026-03-01T20:03:00Z"
GOOD = b'{"ts": "' + T + b'", "player": "p"}\n'
MEGABYTE = 1 << 20
ROOM = 150 * MEGABYTE
CAPPED = """
import json, resource, sys
import pyarrow.parquet, streams.logs.csv_table, streams.logs.workbook
from schemas.errors import PlaypulseError
from tests.logs.reading import read_logs
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + int(sys.argv[1]),) * 2)
try:
    result = read_logs(sys.argv[2])
    print(json.dumps([len(result.events), [cause for _, cause in result.causes]]))
except PlaypulseError as error:
    print(json.dumps(str(error)))
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is set through /proc")


def read_capped(path):
    command = [sys.executable, "-c", CAPPED, str(ROOM), path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def packed(tmp_path, start, filler, megabytes, end):
    with xopen(tmp_path / "log.zst", "wb", threads=0, compresslevel=1) as file:
        file.write(start)
        for _ in range(megabytes):
            file.write(filler * (MEGABYTE // len(filler)))
        file.write(end)
    return tmp_path / "log.zst"


@pytest.mark.parametrize(
    ("start", "end"),
    [(GOOD + b'{"x": "', b'"}\n' + GOOD), (b"ts,player\n%s,p\n" % T, b"\n%s,p\n" % T)],
)
def test_a_line_larger_than_memory_is_one_dead_letter(tmp_path, start, end):
    assert read_capped(packed(tmp_path, start, b"x", 200, end)) == [2, ["too large"]]


@pytest.mark.slow
def test_an_endless_element_is_refused(tmp_path):
    assert "over the limit of 524,288" in read_capped(packed(tmp_path, b'[{"a":', b"[", 200, b""))


def test_a_bomb_is_refused(tmp_path):
    assert "over 500 times its size" in read_capped(packed(tmp_path, GOOD, b"\n", 600, b""))


def zipped(path, name, start, filler, megabytes):
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(name, "w") as file,
    ):
        file.write(start)
        for _ in range(megabytes):
            file.write(filler * (MEGABYTE // len(filler)))
    return path


@pytest.mark.slow
def test_a_zip_bomb_is_refused(tmp_path):
    assert "over 500 times" in read_capped(zipped(tmp_path / "log", "a.jsonl", GOOD, b"\n", 300))


@pytest.mark.slow
def test_packed_files_in_a_zip_share_one_limit(tmp_path):
    member = gzip.compress(GOOD * 3) + gzip.compress(b"x" * MEGABYTE) * 100
    with zipfile.ZipFile(tmp_path / "log", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(50):
            archive.writestr(f"{number}.jsonl.gz", member)
    assert "over 500 times" in read_capped(tmp_path / "log")


@pytest.mark.parametrize(
    ("part", "start", "filler", "megabytes"),
    [
        (SHEET, b"<worksheet><sheetData><row>", b"<c/>", 20),
        pytest.param("xl/sharedStrings.xml", b"<sst><si><t>", b"x", 200, marks=pytest.mark.slow),
    ],
)
def test_a_workbook_bomb_is_refused(tmp_path, part, start, filler, megabytes):
    (tmp_path / "log").write_bytes(rewritten(workbook([["ts", "player"]]), part, lambda _: None))
    refusal = read_capped(zipped(tmp_path / "log", part, start, filler, megabytes))
    assert "the limit for a workbook of its size" in refusal


@pytest.mark.slow
def test_entities_that_multiply_are_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    strings = f'<!DOCTYPE sst [<!ENTITY e0 "ha">{entities}]><sst><si><t>&e10;</t></si></sst>'
    book = rewritten(workbook([["ts", "player"]]), "xl/sharedStrings.xml", lambda _: strings)
    (tmp_path / "log").write_bytes(book)
    assert "amplification" in read_capped(tmp_path / "log")


def test_a_parquet_value_repeated_past_memory(tmp_path):
    notes = pa.DictionaryArray.from_arrays([0] + [1] * 999, ["", "x" * 2 * MEGABYTE])
    table = pa.table({"ts": [T.decode()] * 1000, "player": ["p"] * 1000, "notes": notes})
    pq.write_table(table, tmp_path / "log", store_schema=False, dictionary_pagesize_limit=1 << 30)
    assert "record limit" in read_capped(tmp_path / "log")


@pytest.mark.parametrize("mapping", [None, "input.sparse = true"])
def test_nesting_and_field_length(read, mapping):
    def nested(depth):
        return GOOD[:-2] + b', "x": ' + b"[" * depth + b"]" * depth + b"}\n"

    named = [GOOD.replace(b'"p"', b'"%s"' % (b"p" * length)) for length in (1024, 1025)]
    result = read(nested(200) + nested(100_000) + b"".join(named), mapping)
    assert result.causes == [(2, "nested too deeply"), (4, "bad player")]
    assert len(result.events) == 2
