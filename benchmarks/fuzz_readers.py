"""Coverage-guided fuzzing of the readers, the mappings and `inspect`.

    pip install atheris
    python -m benchmarks.fuzz_readers CORPUS_FOLDER -max_total_time=600

An input is a mapping, a line of `====`, and a log; with no such line it is all log. A finding is
any exception but PlaypulseError, or an input that takes over ten seconds or 2 GB.
A finding belongs in tests/logs/test_odd_inputs.py.
"""

import gzip
import io
import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import pyarrow as pa
import pyarrow.parquet as pq

from tests.logs.workbooks import workbook, zip_of

with atheris.instrument_imports(include=["streams", "schemas", "playpulse"]):
    # These are otherwise imported on first use, too late to be instrumented.
    import streams.logs.csv_table
    import streams.logs.parquet
    import streams.logs.workbook  # noqa: F401
    from playpulse.inspection.inspection import Inspection
    from schemas.errors import PlaypulseError, Rejected
    from schemas.event_parser import parse_event
    from streams.logs import find_logs
    from streams.mappings.load import preset_names

DIVIDER = b"\n====\n"
TABLE = (
    "Title\n\nts;player;start;xp;level;outcome;duration;tags.build;counts\n"
    '13.03.2025 20:03;Zoë;1741896000;1.234,5;3;success;1:02:03;"a\nb";"{""n"":1}"\n'
    "4/3/25 8:03 PM;007;20250301;1,234;NA;;1e3;x;\n"
)
RECORD = {
    "ts": "2025-03-01T20:03:00+01:00",
    "player": 7,
    "xp": 1.5,
    "category": "progression",
    "event_id": "Fail:a:b",
    "user_id": "u",
    "client_ts": 1741896000,
    "tags": [{"key": "build", "value": {"int_value": "7"}}],
}
RULES = """
[input]
sparse = true
time_zone = "Asia/Tokyo"
[fields]
player = ["player", "user_id"]
start = { from = ["start", "client_ts"], unit = "s" }
created = { from = "ts", format = "%d.%m.%Y %H:%M" }
duration = { from = "xp", unit = "min", scale = 0.5, round = true }
fun = { from = "xp", bands = [1, 2] }
group = { join = ["player", "tags.build"], partial = true }
task = { from = "event_id", split = ":", part = -1, values = { b = "c" }, default = "d" }
[skip]
level = [1, "x*"]
[[cases]]
when = { category = "*" }
constants = { type = "task", counts.n = 1 }
fields.created = { from = "xp", unit = "spreadsheet" }
"""


def seeds() -> list[bytes]:
    parquet = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([RECORD]), parquet, compression="none")
    lines = json.dumps(RECORD).encode() + b"\n"
    logs = [TABLE.encode(encoding) for encoding in ("utf-8", "cp1252", "utf-16")]
    logs += [lines * 2, gzip.compress(lines), json.dumps([RECORD], indent=1).encode()]
    logs += [parquet.getvalue(), b'ts=1741896000 player="a b" xp=1.5\n', zip_of({"a": lines})]
    logs += [workbook([["ts", "player"], [(45_729.5, "d/m/yy h:mm"), 7]])]
    mappings = [RULES, 'input = { records = "r", encoding = "utf-8", delimiter = ";" }']
    presets = [f'extends = "{name}"'.encode() + DIVIDER + lines for name in preset_names()]
    return [*logs, *presets, *(text.encode() + DIVIDER + log for text in mappings for log in logs)]


def exercise(data: bytes, folder: Path) -> None:
    mapping, divided, content = data.rpartition(DIVIDER)
    (folder / "log").write_bytes(content)
    (folder / "mapping.toml").write_bytes(mapping)
    with suppress(PlaypulseError):
        chosen = str(folder / "mapping.toml") if divided else None
        log = next(find_logs([str(folder / "log")], chosen))
        with suppress(PlaypulseError):
            for chunk in log.chunks():
                for record in chunk.unreadable:
                    record.detail.encode()
                for entry in chunk.entries:
                    with suppress(Rejected):
                        parse_event(entry.payload)
        if not divided:
            inspection = Inspection(log)
            "".join([*inspection.column_lines(), *inspection.result_lines()]).encode()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    with tempfile.TemporaryDirectory() as folder:
        options = ["-timeout=10", "-max_len=4096", f"-artifact_prefix={corpus}-"]
        arguments = [sys.argv[0], *options, *sys.argv[1:]]
        atheris.Setup(arguments, lambda data: exercise(data, Path(folder)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
