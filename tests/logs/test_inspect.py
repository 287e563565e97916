import json

import pytest

from playpulse.inspection.report import Inspection
from schemas.errors import SettingsError
from streams.logs import find_logs
from tests.cli import playpulse, replay

LOG = (
    "Match ID;Team;User ID;Event ID;Logout;Lvl;Result;Duration (min)\n"
    "7;red;ann;match_end;13.03.2025 20:03;4;Won;12,5\n"
    "7;blue;bob;match_end;13.03.2025 20:03;x;Lost;12,5\n"
) + "8;red;ann;match_end;14.03.2025 20:03;5;Won;9\n" * 20


def inspect(tmp_path, content, mapping=None):
    (tmp_path / "log").write_text(content)
    inspection = Inspection(next(find_logs([str(tmp_path / "log")], mapping)))
    return inspection.proposal, "\n".join(inspection.report())


def test_from_an_export_to_a_replay(tmp_path):
    log, mapping = tmp_path / "log.csv", tmp_path / "mapping.toml"
    log.write_text(LOG)
    report = playpulse("inspect", log, "--save", mapping).stdout
    will, _, wont = report.partition("Will feed")[2].partition("Won't feed")
    assert "Groups and familiarity" in will and "Mentoring: needs" in wont
    assert "1 like line 3: bad level" in report
    summary = replay(log, "--mapping", mapping, "--dry-run")
    assert (summary["accepted"], summary["duplicates"], summary["rejected"]) == (21, 0, 1)
    assert "File exists" in playpulse("inspect", log, "--save", mapping, status=1).stderr


@pytest.mark.parametrize(
    "line",
    [
        'player = "User ID"',
        'ts = "Logout"',
        'group = { join = ["Match ID", "Team"] }',
        'duration = { from = "Duration (min)", unit = "min" }',
        'values = { "Lost" = "failure", "Won" = "success" }',
    ],
)
def test_proposed_rules(tmp_path, line):
    assert line in inspect(tmp_path, LOG)[0]


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"ts": 1772395380, "player": "p"}, "needs no mapping"),
        ({"ts": "2026-03-01 20:03", "player": "p"}, 'ts = "ts"'),
        ({"user_pseudo_id": "p", "event_timestamp": 1772395380000000}, 'extends = "ga4"'),
        ({"meta": {"user_id": 7, "at": "2026-03-01"}}, 'player = "meta.user_id"'),
        ({"who": "p", "when": 1772395380}, "must say which column is the player"),
        ({"uid": "p", "day": "03/04/2026"}, "date_order"),
    ],
)
def test_it_says_what_a_log_needs(tmp_path, record, words):
    assert words in inspect(tmp_path, json.dumps(record))[1]


def test_a_given_mapping_is_tried_instead(tmp_path):
    report = inspect(tmp_path, '{"userID": "u", "eventTimestamp": "2026-03-01 20:03"}', "unity")[1]
    assert "1 are events" in report and "Proposed" not in report


def test_wrapped_records_are_pointed_out_and_the_answer_is_kept(tmp_path):
    log = json.dumps({"events": [{"uid": name, "time": 1772395380} for name in "ab"]})
    with pytest.raises(SettingsError, match='records = "events"'):
        inspect(tmp_path, log)
    (tmp_path / "m.toml").write_text('input.records = "events"')
    proposal, report = inspect(tmp_path, log, str(tmp_path / "m.toml"))
    assert proposal.startswith('input.records = "events"') and "2 are events" in report


def test_a_logs_text_cannot_steer_the_terminal(tmp_path):
    assert "\x1b" not in inspect(tmp_path, json.dumps({"ts": 1772395380, "player": "\x1b[2J"}))[1]


def test_a_date_and_a_time_of_day_are_joined(tmp_path):
    proposal, report = inspect(tmp_path, "Date,Time,Player,Minutes Played\n2026-03-21,20:03,a,45\n")
    assert 'ts = { join = ["Date", "Time"] }' in proposal
    assert 'duration = { from = "Minutes Played", unit = "min" }' in proposal
    assert "1 are events" in report and "midnight" not in report
    log = "Start Date,Start Time,End Date,End Time,uid\n2026-03-21,11:03 PM,2026-03-22,1:00 AM,a\n"
    proposal, _ = inspect(tmp_path, log)
    assert 'start = { join = ["Start Date", "Start Time"] }' in proposal
    assert 'ts = { join = ["End Date", "End Time"] }' in proposal


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
def test_it_warns_when_every_time_is_midnight(tmp_path, zone):
    (tmp_path / "m.toml").write_text(f'input.time_zone = "{zone}"')
    _, report = inspect(tmp_path, "Date,Player\n2026-03-21,a\n", str(tmp_path / "m.toml"))
    assert "every `ts` is midnight" in report
