import pytest
from msgspec.structs import replace

from online_models.alignment import Aligner
from playpulse.evaluation.sabaf import report
from processors.play.sabaf.bands import BANDS
from schemas.tables.sabaf import VerdictRow
from tests.driving import Run, at
from tests.sabaf.playing import SETTINGS, ordered_game, passing, play

LEAVING, STAYING = "S" * 7 + "U" * 7, "SU" * 7
AFTER = 30 * 300
"""The minute at which the game of 300 players ends."""


@pytest.fixture
def taught():
    return Run(*SETTINGS).feed(ordered_game(300))


def bands(run):
    store = run.engine.play.worlds["main"].state.store(BANDS)
    return {name: store.need(name) for name in store.names()}


def margin(run, player):
    return run.engine.play.worlds["main"].summaries.features(run.player(player))["alignment"]


def test_alignment_finds_an_order_that_letter_counts_cannot(taught):
    judged = [row for row in taught.rows("alignment_verdicts") if row["verdict"]]
    leavers = [row for row in judged if int(row["player"][1:]) % 3 == 0]
    stayers = [row for row in judged if int(row["player"][1:]) % 3 != 0]

    def share(rows, column, verdict):
        return sum(row[column] == verdict for row in rows) / len(rows)

    assert share(leavers, "verdict", "leaver") > 0.9 < share(stayers, "verdict", "stayer")
    assert share(leavers, "verdict", "stayer") == share(stayers, "verdict", "leaver") == 0
    assert share(leavers, "baseline", "leaver") - share(stayers, "baseline", "leaver") < 0.2


def test_letter_counts_are_served_until_alignment_has_beaten_them(taught):
    taught.feed(play("a", AFTER, LEAVING, STAYING))
    row = taught.row("alignment_verdicts", player="a")
    assert margin(taught, "a") == row["baseline_margin"] != row["margin"]
    assert (row["serving"], row["best"]) == ("baseline", row["baseline"])
    stored = taught.row("models", model="sabaf/alignment")
    assert (stored["verdict"], stored["serving"]) == ("too early", "baseline")


def test_then_the_margin_is_that_of_the_newest_finished_level():
    run = Run(*SETTINGS).feed([*ordered_game(400), *play("a", 30 * 400, LEAVING, STAYING)])
    stored = run.row("models", model="sabaf/alignment")
    assert (stored["verdict"], stored["serving"]) == ("better", "model")
    assert stored["loss"] < 0.05 < 0.3 < stored["baseline_loss"]
    row = run.row("alignment_verdicts", player="a")
    assert margin(run, "a") == row["margin"] > 0
    assert (row["serving"], row["best"]) == ("model", "leaver")
    run.feed(play("a", 30 * 400, "S", level=3))
    assert margin(run, "a") < 0


def test_a_guest_who_logs_in_under_another_id_has_not_left():
    def outcome(*link):
        run = Run(*SETTINGS).feed([*play("g", 0, "G", "G"), *link, *passing(1, 4)])
        return run.row("alignment_verdicts", player="g")["outcome"]

    assert outcome() == "left"
    assert outcome({"ts": at(60), "player": "ann", "guest_id": "g"}) == "dropped"


def test_a_level_with_few_leavers_is_judged_by_a_wider_band(taught):
    taught.feed(play("a", AFTER, *[STAYING] * 12))
    found = {row["level"]: row["band"] for row in taught.rows("alignment_verdicts", player="a")}
    assert (found[1], found[9], found[10]) == ("1", "0-9", "all")


def test_svms_that_disagree_are_undecided(taught):
    mixed = [LEAVING[:cut] + STAYING[cut:] for cut in range(14)] + ["Q" * n for n in (1, 14, 40)]
    for number, string in enumerate(mixed):
        taught.feed(play(f"m{number}", AFTER, string, "S"))
    verdicts = {row["verdict"] for row in taught.rows("alignment_verdicts", at=at(AFTER))}
    assert verdicts == {"leaver", "stayer", "undecided"}


def test_stayers_are_held_as_long_as_leavers():
    run = Run(*SETTINGS).feed(play("early", 0, "G", "G", "G") + play("gone", 1, "U", "U"))
    run.feed(passing(0, 1) + play("later", 24 * 60, "Q", "Q", "Q") + passing(1, 2.5))
    assert bands(run)["1"].stayers.players == ["early"]
    assert bands(run)["1"].leavers.players == ["gone"]


def test_samples_are_bounded():
    run = Run(*SETTINGS, "sabaf.sample_size=8").feed(ordered_game(300))
    assert {len(s.strings) for b in bands(run).values() for s in (b.stayers, b.leavers)} == {8}


def test_nobody_is_aligned_with_themselves(taught, monkeypatch):
    band, sizes, profile = bands(taught)["1"], [], Aligner.profiles
    owner = band.leavers.players[-1]
    taught.feed(play(owner, AFTER - 30, LEAVING, level=10))
    monkeypatch.setattr(
        Aligner, "profiles", lambda *a: sizes.extend(map(len, a[2:])) or profile(*a)
    )
    taught.feed(play(owner, AFTER - 30, "S", level=11))
    assert sizes == [32, 31]


def test_an_erase_takes_a_players_strings_out_of_the_state(taught):
    taught.restart()
    erased = [
        bands(taught)["1"].leavers.players[-1],
        bands(taught)["1"].stayers.players[-1],
        "p299",
    ]

    def traces():
        state = b"".join(k.encode() + v for k, v in taught.saved.items() if "sabaf" in k)
        return [player.encode() in state for player in erased]

    assert all(traces())
    taught.feed({"ts": at(AFTER), "player": player, "type": "erase"} for player in erased).restart()
    assert not any(traces())


def test_a_checkpoint_holds_only_the_bands_that_changed(taught):
    taught.feed(passing(6.25, 9)).restart()
    taught.feed(play("b", 9 * 24 * 60, "S", "G", "G", "G", level=20))
    taught.feed(play("a", 9 * 24 * 60 + 1, "S", "U", "U", level=20) + passing(9, 12))
    changed = {key.split('"')[-2] for key in taught.engine.take_changes() if "sabaf/bands" in key}
    assert changed == {"21", "20-29", "all"}


def test_restarts_change_nothing(taught):
    events, cut = ordered_game(300), Run(*SETTINGS)
    for start in range(0, len(events), 211):
        cut.feed(events[start : start + 211]).restart()
    assert cut.tables() == taught.tables()


@pytest.mark.slow
def test_the_report_gives_both_rates_overall_and_by_level(store):
    assert report(store)[0].rows == []
    cases = [
        (1, "leaver", 2.0, "stayer", "left"),
        (1, "undecided", 0.1, "leaver", "left"),
        (1, "leaver", 1.0, "stayer", "stayed"),
        (1, "stayer", -1.0, "stayer", "stayed"),
        (2, "stayer", -2.0, "stayer", "stayed"),
        (2, "undecided", -0.1, "leaver", "stayed"),
        (2, "leaver", 3.0, "leaver", "pending"),
        (2, "leaver", 3.0, "leaver", "dropped"),
        (2, None, None, None, "left"),
    ]
    names = ("level", "verdict", "margin", "baseline", "outcome")
    common = {"server": "main", "at": at(), "letters": "S", "baseline_margin": 0.0, "version": 1}
    rows = [
        VerdictRow(player=f"p{number}", **common, **dict(zip(names, case, strict=True)))
        for number, case in enumerate(cases)
    ]
    store.insert({VerdictRow: rows[6:]})
    assert "Of 3 finished levels, 1 were" in report(store)[0].note
    # A day short of a horizon old, so a leaver at this level could not be known yet.
    young = replace(rows[2], player="young", at=at(days=2))
    store.insert({VerdictRow: [*rows, young]})
    present = Run().feed([{"ts": at(days=31), "player": "p0", "type": "presence"}])
    store.insert(present.engine.take_rows())
    overall, by_level = report(store)
    assert [list(row.values()) for row in overall.rows] == [
        ["alignment", 2, 4, 2, 0.5, 0.5, 0.25, pytest.approx(1 / 3), 7 / 8],
        ["letter_counts", 2, 4, 2, 0.5, 0.75, 0.25, 0, 0.5],
    ]
    assert [list(row.values()) for row in by_level.rows] == [
        ["1", 2, 2, 2, 0.5, 0.5, 0.5, 0.5, 1, 0],
        ["2", 0, 2, 0, None, 0.5, 0, None, 0.5, 0.5],
    ]
