"""`playpulse export` gives all that an erasure would take, and nothing of anybody else."""

import orjson
import pytest

from playpulse.privacy import exporting
from tests.driving import at
from tests.erasure.family import played_by, replay, run
from tests.erasure.test_people import listed


def export(location, *who):
    text = run("export", *who, "--store", location).stdout
    return text, orjson.loads(text)


@pytest.mark.slow
def test_it_has_what_an_erasure_takes_and_no_other_id(either, monkeypatch):
    text, held = export(either, "--account", "ann-account")
    assert not [word for word in ("bob-", "carl-") if word in text]
    tables = held["tables"]
    assert len(tables["events"]) == len(played_by("ann"))
    assert [each["player"] for each in held["characters"] if each["shared"]] == ["tablet"]
    groups = tables.pop("group_tasks")
    assert [row["members"] for row in groups] == [["(another player)", "ann-pc"]] * 3
    assert "party" not in groups[0]
    assert len(tables["dead_letters"]) == 2
    assert held["mentions"]["events"][:2] == [
        {"server": "eu", "ts": "2026-03-02T05:00:00.000Z", "guest_id": "ann-phone"},
        {"server": "eu", "ts": "2026-03-02T07:00:00.000Z", "partner": "ann-pc"}
        | {"partner_class": "mage", "partner_level": None},
    ]

    # Bob's letter names her phone, so an erasure only changes it.
    assert held["withheld"] == {"players": 1, "dead_letters": 1}
    counts = {name: len(rows) for name, rows in tables.items() if rows}
    counts["players"] += 1
    planned = run("erase", "--account", "ann-account", "--dry-run", "--store", either).stdout
    assert counts == listed(planned)

    monkeypatch.setattr(exporting, "PAGE_ROWS", 3)
    assert export(either, "--player", "ann-phone")[0] == text


def test_the_one_who_shared_gets_only_their_own(folder):
    text, held = export(folder, "--account", "bob-account")
    assert "ann-" not in text
    assert len(held["tables"]["events"]) == len(played_by("bob"))
    assert len(held["tables"]["dead_letters"]) == 3


@pytest.mark.slow
def test_letters_that_may_name_others_are_only_counted(tmp_path):
    location = str(tmp_path / "store")
    own = ['{"player": "dora", "level": "x"}', '{"player": "dora", "lev']
    mixed = ['{"player": "dora"}{"player": "emil"}', '{"player": "dora", "victim": "carl"}']
    replay(location, tmp_path, [{"ts": at(), "player": "carl"}])
    (tmp_path / "bad.jsonl").write_text("\n".join([f'{{"ts": {at()}, "player": 1}}', *own, *mixed]))
    run("replay", tmp_path / "bad.jsonl", "--store", location)
    _, held = export(location, "--player", "dora")
    assert sorted(row["raw"] for row in held["tables"]["dead_letters"]) == sorted(own)
    assert (held["characters"], held["withheld"]) == ([], {"dead_letters": 2})


def test_nobody_is_an_error(folder):
    done = run("export", "--account", "ann-pc", "--store", folder, status=1)
    assert done.stdout == ""
    assert "holds nothing about the account 'ann-pc'" in done.stderr
    run("export", "--account", "a", "--player", "b", "--store", folder, status=2)
