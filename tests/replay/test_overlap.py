"""Logs that come again, changed or read in another way, count once."""

import pytest

from playpulse.progress import spooled
from schemas.errors import PlaypulseError
from schemas.settings.load import load_settings
from streams.logs.period import ALWAYS, Period
from streams.replay import run
from streams.replay.overlap import new_logs
from streams.replay.summary import Summary
from tests.cli import playpulse, query, replay

START = 1772395380
ROWS = [f"{START + n},{'qa' if n % 3 == 0 else 'live'},p{n},10\n" for n in range(12)]
HEADER = "ts,env,player,xp\n"
CSV = HEADER + "".join(ROWS)
LINES = "".join(f'{{"ts": {START + n}, "player": "p{n}"}}\n' for n in range(6))
LIVE = 'keep.env = "live"'


@pytest.fixture
def again(tmp_path):
    """Takes a log as one more replay would, and gives the lines that are new."""
    finished = []

    def again(text, mapping="", name="log", period=ALWAYS):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / "m.toml").write_text(mapping)
        again.summary = Summary()
        with spooled([str(tmp_path / name)], str(tmp_path / "m.toml"), True, period) as spool:
            logs = new_logs(spool, finished, again.summary)
            finished.extend(log.content for log in logs)
            return [record.line for record in spool.records(logs)]

    return again


@pytest.mark.parametrize("grown", ["", f"{START + 99},live,z,1\n"])
@pytest.mark.parametrize("filters", [("", LIVE), (LIVE, ""), (LIVE, 'skip.player = "p5"')])
def test_another_filter_is_refused(again, filters, grown):
    again(CSV, filters[0])
    with pytest.raises(PlaypulseError, match="another mapping or filter"):
        again(CSV + grown, filters[1])


def test_a_filtered_log_may_grow(again):
    taken = [again(HEADER + "".join(ROWS[:end]), LIVE) for end in (4, 7, 7, 12)]
    assert taken == [[3, 4], [6, 7], [], [9, 10, 12, 13]]


def test_a_filtered_log_may_be_taken_a_period_at_a_time(again):
    middle = (START + 6) * 1000
    assert again(CSV, LIVE, period=Period(until=middle)) == [3, 4, 6, 7]
    assert again(CSV, LIVE, period=Period(since=middle)) == [9, 10, 12, 13]


def test_a_half_written_last_line_is_read_when_it_is_whole(again):
    half = LINES[: LINES.index('"p3')]
    assert [again(text) for text in (half, LINES, LINES, half)] == [[1, 2, 3, 4], [4, 5, 6], [], []]


def test_a_line_that_was_finished_is_not_read_a_third_time(again):
    assert [again(text) for text in (LINES[:-5], LINES, LINES)][1:] == [[6], []]


def test_half_a_row_that_was_an_event_is_not_counted_again(again):
    again(HEADER + "".join(ROWS[:5])[:-2])
    assert again(CSV) == list(range(7, 14))


@pytest.mark.parametrize("rows", [ROWS[:5], ROWS[1:], [*ROWS[:11], f"{START},live,other,1\n"]])
def test_an_edited_log_is_refused(again, rows):
    again(CSV)
    with pytest.raises(PlaypulseError, match="begins with the events"):
        again(HEADER + "".join(rows))


def test_logs_with_ids_may_overlap(again):
    with_ids = "ts,env,id,player\n"
    again(with_ids + "".join(ROWS[:9]))
    assert len(again(with_ids + "".join(ROWS[1:]))) == 11


def test_two_exports_may_share_a_first_record(again):
    again(HEADER + "".join(ROWS[:6]))
    assert len(again(HEADER + ROWS[0] + "".join(ROWS[6:]))) == 7
    assert again.summary.overlapping


def test_the_same_rows_are_new_in_another_partition(again):
    taken = [len(again(CSV, name=f"server={server}/log")) for server in ("eu", "us", "eu", "us")]
    assert taken == [12, 12, 0, 0]


def test_a_rejected_log_can_be_tried_again_though_its_run_had_a_good_one(store, tmp_path):
    good, bad, mended = tmp_path / "good", tmp_path / "bad", tmp_path / "m.toml"
    good.write_text(LINES)
    bad.write_text("player,ts\nd,21 Mar 2026 20h03\n")
    mended.write_text(
        'fields = { player = "player", ts = { from = "ts", format = "%d %b %Y %Hh%M" } }'
    )
    store.claim(run.WRITER)
    settings = load_settings()

    def accepted(*files, mapping=None):
        with spooled(list(map(str, files)), mapping, False) as spool:
            return run.replay(spool, store, settings, lambda share: None).accepted

    def letters():
        return store.query("SELECT count() FROM dead_letters").rows[0][0]

    assert [accepted(good, bad), letters(), accepted(bad), letters()] == [6, 1, 0, 1]
    assert [accepted(bad, mapping=str(mended)), letters(), accepted(good)] == [1, 0, 0]


@pytest.mark.slow
def test_replace_keeps_the_store_when_the_log_has_no_event(tmp_path):
    log, store = tmp_path / "log", tmp_path / "store"
    log.write_text(LINES)
    replay(log, "--store", store)
    log.write_text(f'{{"ts": {START}, "player": "guest"}}\n{{"user": "a"}}\n')
    assert "not emptied" in playpulse("replay", log, "--store", store, "--replace", status=1).stderr
    assert len(query(store, "SELECT player FROM events")) == 6
