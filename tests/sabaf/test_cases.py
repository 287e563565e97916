import subprocess
import sys

import pytest

from tests.cli import ROOT
from tests.driving import Run, at
from tests.sabaf.playing import SETTINGS, passing, play


def spelled(tasks, *settings):
    events = [{"ts": at(), "player": "a", "level": 1} | task for task in tasks]
    run = Run(*settings).feed(events[:1]).restart().feed(events[1:] + play("a", 1, "S", level=2))
    return run.row("alignment_verdicts")["letters"]


def outcomes(run):
    return {row["level"]: row["outcome"] for row in run.rows("alignment_verdicts", player="a")}


def test_each_sort_of_fight_has_its_letter():
    company = [{"group": "g", "group_size": 1}, {"group": "g"}]
    company += [{"role": role, "group_size": 2} for role in ("mentor", "apprentice")]
    fights = [way | {"outcome": outcome} for way in company for outcome in ("success", "failure")]
    assert spelled([*fights, {"type": "presence"}, {"kind": "pvp"}]) == "SUGVTBACS"


def test_other_kinds_keep_their_letters_over_a_restart():
    tasks = [{"kind": kind, "group": "g"} for kind in ("fish", "quest", "craft", "fish")]
    assert spelled(tasks) == "aQba"
    assert spelled(tasks, "sabaf.letters.craft=K", "events.combat_kinds=fish") == "GQKG"
    assert spelled([{"kind": f"k{number}"} for number in range(38)]).endswith("z0123456789**")


def test_a_string_is_the_levels_last_letters():
    assert spelled([{"kind": "kill"}] * 190 + [{"kind": "quest"}] * 4) == "S" * 60 + "QQQQ"


def test_a_level_of_which_the_log_has_only_the_end_is_no_case():
    run = Run().feed(play("a", 0, "SS", "GQ", "S", level=30))
    assert run.row("alignment_verdicts")["letters"] == "GQ"


def test_the_label_is_leaving_during_the_next_level():
    run = Run(*SETTINGS).feed(play("a", 0, "SS", "SU", "U") + passing(0, 1))
    run.feed(play("a", 24 * 60, "S", level=3) + passing(1, 3))
    assert outcomes(run) == {1: "stayed", 2: "pending"}
    assert outcomes(run.feed(passing(3, 3.1))) == {1: "stayed", 2: "left"}
    run.feed(play("a", 76 * 60, "S", "S", level=3))
    assert outcomes(run) == {1: "stayed", 2: "left", 3: "pending"}


@pytest.mark.parametrize(("minute", "outcome"), [(5, "left"), (-5, "pending")])
def test_a_cancel_is_leaving_unless_it_came_before(minute, outcome):
    cancel = {"ts": at(minute), "player": "a", "type": "cancel"}
    assert outcomes(Run(*SETTINGS).feed([*play("a", 0, "S", "S"), cancel])) == {1: outcome}


def test_a_purchase_is_no_return():
    purchase = {"ts": at(days=1), "player": "a", "type": "purchase", "amount": 5}
    run = Run(*SETTINGS).feed([*play("a", 0, "S", "S"), *passing(0, 1), purchase, *passing(1, 2.1)])
    assert outcomes(run) == {1: "left"}


def test_an_absence_inside_an_upload_is_leaving():
    run = Run(*SETTINGS).feed(passing(0, 9))
    run.feed(play("a", 0, "S", "S") + play("a", 3 * 24 * 60, "S", level=3), received=at(days=9))
    assert outcomes(run)[1] == "left"


@pytest.mark.parametrize(("silent_days", "outcome"), [(1 / 3, "left"), (1 / 2, "dropped")])
def test_a_window_that_is_over_a_fifth_outage_gives_no_label(silent_days, outcome):
    run = Run(*SETTINGS).feed(passing(0, 5) + play("a", 5 * 24 * 60, "S", "S"))
    assert outcomes(run.feed(passing(5 + silent_days, 8))) == {1: outcome}


def test_switching_it_off_labels_nobody():
    run = Run(*SETTINGS).feed(play("a", 0, "S", "S"))
    run.engine.configure(Run(*SETTINGS, "sabaf.enabled=false").engine.settings)
    run.feed(play("a", 1, "S", "S", level=3) + passing(0, 3))
    assert outcomes(run) == {1: "dropped"}


def test_the_kernel_is_not_loaded_before_it_is_needed():
    script = (
        "import sys; from tests.driving import Run; from tests.sabaf.playing import *\n"
        "Run(*SETTINGS).feed(play('a', 0, 'S', 'S') + passing(0, 5))\n"
        "assert 'online_models.alignment' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
