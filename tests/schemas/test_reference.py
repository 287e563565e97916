import json
import re

import jsonschema
import pytest

from playpulse import reference
from playpulse.simulator import Game, Scenario
from processors.people.alerts import raise_alert
from schemas.json_schema import alert_schema, event_schema
from schemas.summaries import Triggered
from schemas.tables.alerts import alert_message
from tests.cli import ROOT
from tests.driving import Run


def test_the_published_pages_are_current():
    pages = reference.pages().items()
    stale = [name for name, text in pages if (reference.FOLDER / name).read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """Those that GitHub gives to its headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
    assert [(page.name, link) for page in pages for link in broken_links(page)] == []


def test_a_link_to_a_missing_page_or_heading_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("## 2. The `key=value` form\n```sh\n# A comment\n```\n")
    good = ["other.md", "other.md#2-the-keyvalue-form", "#top"]
    bad = ["gone.md", "other.md#top", "other.md#a-comment", "#bottom"]
    page = tmp_path / "page.md"
    page.write_text("# Top\n" + " ".join(f"[a]({link})" for link in good + bad))
    assert list(broken_links(page)) == bad


def test_the_event_schema_takes_a_games_events():
    validator = jsonschema.Draft202012Validator(event_schema())
    validator.check_schema(validator.schema)
    for event in {e.get("type"): e for e in Game(Scenario(40, 5, 1)).events()}.values():
        validator.validate(event)
    validator.validate({"ts": 1772395380.5, "player": 76561198122624102, "unknown": []})


@pytest.mark.parametrize("fields", [{"player": 1.5}, {"ts": None}, {"type": "signup"}, {"fun": 5}])
def test_the_event_schema_refuses_what_the_parser_does(fields):
    event = {"ts": 1772395380, "player": "A"} | fields
    assert Run().feed([event]).rejects
    assert not jsonschema.Draft202012Validator(event_schema()).is_valid(event)


def test_an_alert_fits_its_schema():
    rule = ("rules.help.trigger=failure_streak", "rules.help.failures=1")
    run = Run(*rule).feed([{"ts": 1772395380, "player": "A", "outcome": "failure"}])
    raise_alert(run.engine.people.game, "main", Triggered("outage", ["why"]))
    alerts = [*run.flush().messages, *run.engine.people.take_messages()]
    assert [alert.audience for alert in alerts] == ["player", "operator"]
    for alert in alerts:
        message = json.loads(alert_message(alert))
        jsonschema.validate(message, alert_schema())
        assert message["expires"] == "2026-03-01T21:03:00.000Z"
