"""One record that gives several events, and sessions with no end."""

import json

import pytest

from playpulse.progress import spooled
from schemas.errors import PlaypulseError, Rejected, SettingsError
from schemas.settings.registry import RegistrySettings
from schemas.tables.dead_letters import dead_letter
from schemas.wall_clock import now_millis
from sinks.erased_letters import screen
from sinks.erasure_list import ErasureList
from streams.bridge.dead_letters import Letter
from streams.bridge.resend import from_bytes, from_logs
from streams.bridge.translator import Translator
from streams.logs.registry import Registry
from streams.mappings.load import mappings
from streams.replay.overlap import new_logs
from streams.replay.summary import Summary
from tests.cli import query, replay
from tests.erasure.listing import refuse
from tests.logs.reading import at

T = 1772395380
DUEL = """
[fields]
id = "duel"
ts = "at"

[[events]]
fields.player = "left"
fields.level = "left_rank"
fields.outcome = { from = "won", values = { left = "success", right = "failure" } }

[[events]]
when.right = "*"
fields.player = "right"
fields.level = "right_rank"
fields.outcome = { from = "won", values = { left = "failure", right = "success" } }
"""
MENDED = DUEL.replace('"right_rank"', '{ from = "right_rank", values = { gold = 30 } }')
NO_REGISTRY = Registry(RegistrySettings())
HEADER = "duel,at,won,left,left_rank,right,right_rank\n"
ROWS = [f"d1,{T},left,ann,3,bo,4\n", f"d2,{T + 60},right,bo,4,cy,gold\n", f"d3,{T + 99},,cy,5,,\n"]
CSV = HEADER + "".join(ROWS)
RAID = """
fields = { id = "raid", ts = "at" }
[[events]]
each = "log.members"
when.log.members.bot = ""
fields = { player = "log.members.name", xp = "log.members.value" }
"""


@pytest.fixture
def file(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return file


def translator(file, mapping):
    return Translator("duels", mappings(file("m.toml", mapping))(""), HEADER.strip().split(","))


def test_each_seat_is_an_event_with_an_id_of_its_own(read):
    found = read(CSV, DUEL)
    assert [(e.id, e.player, e.level, e.outcome) for e in found.events] == [
        ("d1:1", "ann", 3, "success"),
        ("d1:2", "bo", 4, "failure"),
        ("d2:1", "bo", 4, "failure"),
        ("d3:1", "cy", 5, None),
    ]
    (bad,) = found.rejects
    assert (bad.line, bad.cause, bad.raw.strip()) == (3, "bad level", ROWS[1].strip().encode())
    assert bad.detail.startswith("event 2 of its record: ")


def test_a_fault_that_all_share_is_one_dead_letter(read):
    (bad,) = read(CSV.replace(str(T), "soon"), MENDED).rejects
    assert (bad.cause, bad.detail[:11]) == ("bad ts", "every event")


@pytest.mark.parametrize("spell", [list, json.dumps])
def test_each_item_of_a_list(read, spell):
    members = [{"name": "x", "bot": 1}, {"name": "ann", "value": 5}, {"name": "bo", "value": 7}]
    lists = [spell(members), None, "many", spell([{"name": "a"}] * 257)]
    records = [json.dumps({"raid": "r", "at": T, "log": {"members": each}}) for each in lists]
    found = read("\n".join(records), RAID)
    assert [(e.id, e.player, e.xp) for e in found.events] == [
        ("r:1.2", "ann", 5),
        ("r:1.3", "bo", 7),
    ]
    assert found.skipped == 1
    assert ["no list" in found.rejects[0].detail, "256" in found.rejects[1].detail] == [True, True]
    with pytest.raises(SettingsError, match="nome"):
        read(records[0], RAID.replace(".name", ".nome"))


def test_a_list_of_bare_names(read):
    mapping = 'fields.ts = "at"\n[[events]]\neach = "team"\nfields.player = "team"'
    assert read(json.dumps({"at": T, "team": ["ann", 7]}), mapping).column("player") == ["ann", "7"]


def test_every_event_needs_a_player(read):
    with pytest.raises(SettingsError, match="which column is the player"):
        read(CSV, DUEL.replace('fields.player = "right"', ""))


def test_only_the_bad_event_is_sent_again(file):
    raw = ROWS[1].strip().encode()
    good, why = translator(file, DUEL).translate(raw)
    assert (good.event.player, why.owner.player, why.owner.partner) == ("bo", "cy", "bo")
    letter = Letter("events:0:1", f"{why} (duels:0:1)", raw)

    ((_, (still,)),) = from_bytes([letter], translator(file, DUEL), NO_REGISTRY)
    assert isinstance(still, Rejected)
    ((_, outcomes),) = from_bytes([letter], translator(file, MENDED), NO_REGISTRY)
    assert [(each.event.id, each.event.level) for each in outcomes] == [("d2:2", 30)]
    with spooled([file("log.csv", CSV)], file("m.toml", MENDED), True) as spool:
        assert list(from_logs([letter], spool)) == [(letter.origin, outcomes)]


@pytest.mark.slow
def test_erasing_the_other_player_takes_their_id_out_of_the_letter(file, store):
    raw = ROWS[1].strip().encode()
    letter = dead_letter("", "", now_millis(), translator(file, DUEL).translate(raw)[1], raw)
    refuse(store, "player", [("bo", "main", now_millis())])
    assert screen(letter, ErasureList.load(store)).raw == raw.replace(b"bo", b"")


def test_a_log_that_grows_or_comes_through_another_mapping_counts_once(file):
    finished = []

    def again(text, mapping=MENDED):
        with spooled([file("log.csv", text)], file("m.toml", mapping), True) as spool:
            logs = new_logs(spool, finished, Summary())
            finished.extend(log.content for log in logs)
            return [record.line for record in spool.records(logs)]

    assert again(HEADER + ROWS[0] + ROWS[1][:-3]) == [2, 2, 3, 3]
    assert again(CSV) == [4]
    assert again(CSV) == []
    with pytest.raises(PlaypulseError, match="another mapping"):
        again(CSV, 'fields = { player = "left", ts = "at" }')


@pytest.mark.slow
def test_through_replay(file, tmp_path):
    log = file("log.csv", CSV + f"d4,{T + 120},left,guest,1,unknown,1\n")
    summary = replay(log, "--mapping", file("m.toml", DUEL), "--store", tmp_path / "s")
    assert (summary["read"], summary["accepted"], summary["rejected"]) == (7, 4, 3)
    letters = query(tmp_path / "s", "SELECT origin FROM dead_letters ORDER BY origin")
    assert [row["origin"].rpartition(":")[2] for row in letters] == ["3", "5#1", "5#2"]


SESSIONS = 'fields = { id = "n", player = "who", start = "in", ts = "out" }\n'
NO_END = ["", "NULL", "0", "0000-00-00 00:00:00", "1970-01-01 00:00:00", "9999-12-31 23:59:59"]


@pytest.mark.parametrize("end", [*NO_END, "0001-01-01T00:00:00", "infinity"])
def test_a_session_with_no_end_is_presence_at_its_start(read, end):
    rows = f"n,who,in,out\n1,a,2026-03-01 10:00,{end}\n1,a,2026-03-01 10:00,2026-03-01 11:00\n"
    unfinished, whole = read(rows, SESSIONS).events
    assert (unfinished.type, unfinished.ts) == ("presence", at("2026-03-01T10:00"))
    assert (unfinished.id, whole.id, whole.ts - whole.start) == ("1:open", "1", 3_600_000)


def test_no_end_costs_no_outcome_and_dates_no_purchase(read):
    rows = f"player,type,start,end,outcome\na,task,{T},,success\na,purchase,{T},,\n"
    found = read(rows + f"a,task,{T},later,\n")
    assert [(e.type, e.ts, e.outcome) for e in found.events] == [("task", T * 1000, "success")]
    assert found.causes == [(3, "no ts"), (4, "bad ts")]


def test_where_the_start_is_the_only_time_a_purchase_needs_no_duration(read):
    found = read(f"player,type,start,duration\na,task,{T},60\na,purchase,{T},\n")
    assert [(e.type, e.ts / 1000) for e in found.events] == [("task", T + 60), ("purchase", T)]
