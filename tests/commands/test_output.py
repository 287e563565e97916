"""Players' text in what commands print: exact as data, and harmless to terminals and sheets."""

import csv
import io
import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest

from playpulse.tabular import csv_text, table_lines
from tests.cli import ROOT, command, replay
from tests.driving import at

NAMES = sorted(["\x1b[0m=1+1", "a\x1b[31mb", "\x1b]0;title\x07", "\x9b2J", "x\ry", "\u202eé"])
PLAYERS = "SELECT player FROM players ORDER BY player"
DRIVERS = "\x1b\x07\x9b\u202e"


def parsed(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def piped(*args, **env):
    done = subprocess.run(command(*args), cwd=ROOT, env=os.environ | env, capture_output=True)
    assert b"Traceback" not in done.stderr
    return (done.stdout + done.stderr).decode()


def on_terminal(*args):
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(command(*args), cwd=ROOT, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):  # Linux reports the end as an error.
            while part := os.read(screen, 65_536):
                shown += part
    os.close(screen)
    return shown.decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("output")
    events = [{"ts": at(), "player": name} for name in NAMES]
    events += [{"ts": at(), "player": "p", "level": name, name: 1} for name in NAMES]
    (log := folder / "\x1b]0;title\x07.jsonl").write_text("\n".join(map(json.dumps, events)))
    replay(log, "--store", folder / "store")
    return folder


def test_a_pipe_gets_ids_exactly_in_any_locale(folder):
    query = ("query", PLAYERS, "--store", folder / "store", "--format")
    rows = parsed(piped(*query, "csv", PYTHONIOENCODING="latin-1"))
    assert rows == [["player"], *([name] for name in NAMES)]
    lines = piped(*query, "jsonl")
    assert [json.loads(line)["player"] for line in lines.splitlines()] == NAMES
    assert not set(lines) & set(DRIVERS)


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_no_format_drives_a_terminal(folder, form):
    shown = on_terminal("query", PLAYERS, "--store", folder / "store", "--format", form)
    assert r"\u009b2J" in shown
    assert not set(shown) & set(DRIVERS)


@pytest.mark.slow
def test_an_error_spells_out_the_text_that_it_quotes(folder):
    failing = ("query", "SELECT toInt8(min(player)) FROM players", "--store", folder / "store")
    for shown in (on_terminal(*failing), piped(*failing, PYTHONIOENCODING="ascii")):
        assert r"\x1b[0m=1+1" in shown
        assert "\x1b" not in shown


def test_a_progress_bar_is_drawn_but_a_files_name_draws_nothing(folder, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    shown = on_terminal("replay", "--dry-run", *folder.glob("*.jsonl"))
    assert "\x1b[?25l" in shown
    assert r"\x1b]0;title" in shown
    assert not set(shown) & set(DRIVERS[1:])


def test_no_name_starts_a_row_or_a_formula_in_csv():
    text = csv_text(["name"], [["x\r=1"], ["y\n@2"], ["+3*4"], ["-5"], [""], ['a"b,c']])
    assert parsed(text) == [["name"], ["x\r=1"], ["y\n@2"], ["'+3*4"], ["-5"], [""], ['a"b,c']]


@pytest.mark.parametrize(
    "name", [" =1", "\n=1", "\0=1", "\ufeff@A1", "\xa0-A1", "\uff1d1", "\tx", "-\u0661", "-1\n"]
)
def test_a_formula_is_found_behind_what_a_spreadsheet_drops(name):
    assert parsed(csv_text([name], [[name]])) == [["'" + name]] * 2


@pytest.mark.parametrize("delimiter", ";\t")
@pytest.mark.parametrize("start", ["{}", "{} ", '{}"', "\n"])
def test_no_call_starts_a_cell_where_another_delimiter_is_expected(delimiter, start):
    name = f"x{start.format(delimiter)}=SUM(A1){delimiter}"
    rows = parsed(csv_text(["id", "name", "names"], [[1, name, [name]]]), delimiter)
    assert len(cells := [cell for row in rows for cell in row if "SUM" in cell]) == 2
    assert not [cell for cell in cells if cell.lstrip(' "').startswith("=")]


def test_a_name_cannot_drive_the_terminal():
    assert list(table_lines(["\x07"], [["\x1b[2J"]])) == [r"\x07", "-" * 7, r"\x1b[2J"]
