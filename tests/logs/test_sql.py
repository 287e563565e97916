"""Logs in a database, on a real PostgreSQL."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from schemas.errors import PlaypulseError, SettingsError
from streams.logs import open_logs
from tests.logs.reading import at, read_logs

PASSWORD = "s3cret-word"
SCHEMA = """
CREATE TABLE plays (ts timestamptz, player bigint, duration interval, xp numeric, tags jsonb);
INSERT INTO plays VALUES ('2026-03-01 21:03+01', 76561198122624102, '2 min', 1.5, '{"build": 7}');
CREATE VIEW "Odd name" AS SELECT * FROM plays;
"""


@pytest.fixture(scope="module")
def postgres():
    """The URL of a throwaway database."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install PostgreSQL to run this")
    programs = Path(found).resolve().parent
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [programs / program, "-D", "data", *args]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        run(
            "initdb",
            "-N",
            "-U",
            "studio",
            "-A",
            "password",
            "--pwfile=password",
            "--no-locale",
            "-E",
            "UTF8",
        )
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            url = f"postgresql://studio:{PASSWORD}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as connection:
                connection.execute(SCHEMA)
            yield url
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def mapping(tmp_path, text):
    (tmp_path / "mapping.toml").write_text(text)
    return str(tmp_path / "mapping.toml")


@pytest.mark.parametrize("table", ["plays", "public.plays", "Odd name"])
def test_a_table_by_its_name(postgres, table):
    (event,) = read_logs(f"{postgres}#{table}").events
    assert (event.ts, event.player) == (at("2026-03-01T20:03"), "76561198122624102")
    assert (event.duration, event.xp, event.tags) == (120, 1.5, {"build": "7"})


def test_a_query_is_sent_as_written(postgres, tmp_path):
    text = """
        input.query = "SELECT ts::text AS at, ' :a 5%' AS who FROM plays WHERE 'x' LIKE '%';"
        fields = { ts = "at", player = "who" }
    """
    (event,) = read_logs(postgres, mapping=mapping(tmp_path, text)).events
    assert (event.ts, event.player) == (at("2026-03-01T20:03"), ":a 5%")


def test_rows_are_streamed(postgres, tmp_path):
    """The last row fails on the server, so only a reader that streams sees the first."""
    sql = "SELECT now() AS ts, 1 / (5000 - n) AS player FROM generate_series(1, 5000) n"
    (log,) = open_logs([postgres], mapping(tmp_path, f'input.query = "{sql}"'))
    chunks = log.chunks()
    assert next(chunks).entries
    with pytest.raises(PlaypulseError, match="division by zero"):
        list(chunks)


def test_the_password_is_never_shown(postgres):
    (log,) = open_logs([f"{postgres}?password={PASSWORD}#plays"])
    shown = [log.name]
    for location, message in [
        (f"{postgres}#absent", "does not exist"),
        (postgres, "say what to read"),
        (postgres.replace("studio:", "studio:x") + "#plays", "authentication failed"),
        (postgres.replace("studio:", "studio:x@") + "#plays", "%40"),
        (postgres.replace("postgresql", "nosuchdb") + "#plays", "nosuchdb"),
        (postgres.replace("postgresql", "postgresql+pg8000") + "#plays", "driver"),
    ]:
        with pytest.raises(PlaypulseError, match=message) as raised:
            open_logs([location])
        shown.append(str(raised.value))
    assert PASSWORD not in " ".join(shown)


def test_an_absent_column_is_named(postgres, tmp_path):
    text = 'input.table = "plays"\nfields = { ts = "ts", player = "uid" }'
    with pytest.raises(SettingsError, match="no column 'uid'"):
        read_logs(postgres, mapping=mapping(tmp_path, text))


def test_a_mistyped_sqlite_file_is_not_created(tmp_path):
    with pytest.raises(PlaypulseError, match="no such file"):
        open_logs([f"sqlite:///{tmp_path}/absent.db#plays"])
    assert not list(tmp_path.iterdir())
