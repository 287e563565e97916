from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.conditions import parse_condition
from schemas.errors import SettingsError
from schemas.settings.load import load_settings
from schemas.settings.rules import Rule
from tests.driving import at
from tests.rules.ruling import alerts, fail, rule, ruled


@pytest.mark.parametrize(
    ("when", "chosen"),
    [
        ("level >= 10", "AB"),
        ("not level >= 10", "C"),
        ("level == null", "D"),
        ("guild != null", "A"),
        ("spend > 0", "B"),
        ("class = monk AND NOT tags.platform == 'pc'", "C"),
        ('class in ["fury", wizard,]', "A"),
        ("class not in (fury)", "BC"),
        ("level < 10 or level > 10 and spend > 0", "BC"),
        ("(level < 10 or level > 10) and spend > 0", "B"),
        ("not (class == monk and level > 10)", "AC"),
        ('tags."app version" == 1.10 or guild == "Knights, and or"', "AC"),
        ("tenure_days > 30 and server == main", "A"),
        ("player == \"__import__('os')\"", ""),
    ],
)
def test_a_condition_chooses_players(when, chosen):
    events = [
        {"ts": at(), "player": "B", "type": "purchase", "amount": 5},
        fail("A", 1, level=10, guild="Knights, and or", created=at(days=-31), **{"class": "fury"}),
        fail("B", 2, level=20, tags={"platform": "pc"}, **{"class": "monk"}),
        fail("C", 3, level=5, tags={"platform": "ios", "app version": "1.10"}, **{"class": "monk"}),
        fail("D", 4),
    ]
    assert "".join(alerts(ruled(*rule(when=when)).feed(events), "player")) == chosen


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ('when = "levle > 3"', "when: unknown field 'levle'; did you mean level?"),
        ('when = "level => 3"', "when: expected one of ==.*found '=>'"),
        ('when = "level > high"', "when: expected a number for level, found 'high'"),
        ('when = "risk > 50"', "when: expected a risk from 0 to 1"),
        ('when = "tags.build > 1.2"', "when: tags.build is text"),
        ('when = "flow == bored"', "when: expected one of flow, boredom, anxiety"),
        ('when = "class == “monk”"', "when: .*straight quotes"),
        ('when = "level > 3 && spend > 0"', "when: expected `and` or `or`, found '&'"),
        ("when = \"__import__('os').system('true')\"", "when: unknown field '__import__'"),
        (f'when = "{"(" * 500}"', "when: brackets are nested"),
        (f'when = "{"not " * 50_000}"', "when: it is over the limit"),
        ('trigger = "level_wall"\nwhen = "spend > 0"', "when: a wall has only"),
        ('trigger = "slump"\nmin_risk = 0.9', "min_risk is for the trigger churn_risk"),
        ('trigger = "anomaly"\nholdout = 0.1', "holdout: anomaly alerts the operators"),
        ('trigger = "churn"', "trigger: Invalid enum value 'churn'"),
        ("holdout = 10", "holdout: Expected `float` < 1"),
        ('quiet_hours = "10pm-8am"', "quiet_hours '10pm-8am' is not"),
        ("payload = { until = 2026-03-01 }", "payload holds a date"),
        (f'payload = {{ text = "{"x" * 5_000}" }}', "payload is over the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_rule_is_refused_by_name(tmp_path, keys, told):
    (file := tmp_path / "rules.toml").write_text(f"[rules.gift]\n{keys}\n", encoding="utf-8")
    with pytest.raises(SettingsError, match=rf"rules.toml: setting rules\.gift(: |\.){told}"):
        load_settings(file)


@pytest.mark.parametrize("name", ["outage", "two words"])
def test_a_wrong_name_is_refused(name):
    with pytest.raises(SettingsError, match=f"rules.'?{name}"):
        load_settings(assignments=[f"rules.{name}.min_risk=0.1"])


@given(st.lists(st.sampled_from([*"()[],<=1x\"'", "level", "tags.", "not", "or", "in", "null"])))
def test_any_text_parses_or_is_refused(tokens):
    with suppress(ValueError):
        assert parse_condition(" ".join(tokens))


def test_only_an_edit_starts_a_new_experiment():
    first = Rule(holdout=0.1, cooldown_days=3, payload={"a": 1, "b": 2}).experiment("r")
    assert first == Rule(holdout=0.1, cooldown_days=3.0, payload={"b": 2, "a": 1}).experiment("r")
    assert first != Rule(holdout=0.1, cooldown_days=3, payload={"a": 1, "b": 3}).experiment("r")
    assert Rule().experiment("r") is Rule(holdout=0.1, shadow=True).experiment("r") is None
