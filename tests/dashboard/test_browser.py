"""Every page in a real Chromium, on both stores."""

import json
import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from playpulse.dashboard.pages import STATIC, find_pages
from playpulse.dashboard.serving import listen, serving
from playpulse.reports.margins import share_range
from playpulse.simulator import Game, Scenario
from schemas.settings.web import WebSettings
from sinks.store import open_store
from streams.ordering import SpooledLog
from streams.records import Record
from streams.replay.feed import feed
from streams.replay.summary import Summary
from tests.cli import replay
from tests.dashboard import patch_day
from tests.dashboard.sites import event, rows_of, running
from tests.driving import Run

HOSTILE = "<script>window.broken=1</script><img src=x onerror=window.broken=1>"
MENU = [page for page in find_pages()[0] if page.under is None]
PATIENCE = 60_000
CLIPPED = """[...document.querySelectorAll("fitted-table")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1)
    .filter((box) => !box.classList.contains("matrix"))
    .map((box) => box.innerText.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the browser tests need Chromium on PATH: apt-get install chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(params=["embedded", "server"])
def either_store(request):
    if request.param == "embedded":
        yield request.getfixturevalue("store")
    else:
        with open_store(request.getfixturevalue("clickhouse_url")) as opened:
            yield opened


@pytest.fixture(scope="module")
def game_rows():
    """A simulated game in which every name, class, tag and task holds markup."""
    scenario = Scenario(players=100, days=10, guests=0.5)
    lines = []
    for fields in Game(scenario, keep_truth=False).events():
        for name in fields.keys() & {
            "player",
            "account",
            "guest_id",
            "partner",
            "class",
            "task",
            "group",
            "guild",
        }:
            fields[name] = fields[name] and f"<b>/{fields[name]}"
        if "name" in fields:
            fields |= {"name": HOSTILE, "tags": fields["tags"] | {"<i>": HOSTILE}}
        lines.append(json.dumps(fields).encode())
    records = (Record(0, 0, at, line) for at, line in enumerate([*lines, HOSTILE.encode()], 1))
    engine = Run("churn.horizon_days=2").engine
    return list(feed(engine, records, [SpooledLog("game.jsonl")], scenario.end_ms, Summary()))


@contextmanager
def served(store):
    web = WebSettings(port=0)
    with listen(web) as listener, serving(listener, store, web) as site:
        yield site.url


@contextmanager
def visiting(browser, dashboard, **options):
    """A tab on a dashboard. Any error or warning in its console fails the test."""
    with (
        dashboard as url,
        browser.new_context(base_url=url, **options) as context,
    ):
        tab, faults = context.new_page(), []
        tab.set_default_timeout(PATIENCE)
        tab.on("console", lambda message: faults.append(f"{message.text} {message.location}"))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        yield tab
        assert not faults


def settle(tab):
    """Wait for the panels, and check what must hold on every page. Gives the page's text."""
    tab.wait_for_selector("main[aria-busy=false]")
    assert not tab.locator("[role=alert]").all_inner_texts()
    assert not tab.locator("main script, main img, main b, .skeleton").count()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth && !window.broken")
    assert not tab.evaluate(CLIPPED)
    text = tab.inner_text("main")
    assert not [word for word in ("undefined", "NaN", "[object", "Invalid") if word in text]
    return text


def walk(tab):
    """Each page of the menu, with the titles of its empty panels."""
    empty = {}
    for page in MENU:
        tab.goto(page.path)
        settle(tab)
        empty[page.name] = tab.locator(".panel:has(.empty) h2").all_inner_texts()
    return empty


def follow(tab, link):
    with tab.expect_navigation():
        link.first.click()
    return settle(tab)


@pytest.mark.slow
def test_pages_and_the_api_give_a_share_the_same_interval(browser, store):
    with visiting(browser, served(store)) as tab:
        tab.goto("/reference")
        ask = "async (n) => (await import('/static/lib/thin-data.js')).shareOf(...n)"
        for count, total in [(0, 1), (2, 2), (58, 347)]:
            share = tab.evaluate(ask, [count, total])
            assert (share["low"], share["high"]) == pytest.approx(share_range(count / total, total))


@pytest.mark.slow
def test_an_empty_store(browser, either_store):
    with visiting(browser, served(either_store)) as tab:
        assert {"The last hours", "Cohorts"} <= set(walk(tab)["overview"])
        expect(tab.locator("#notice")).to_contain_text("playpulse replay")


@pytest.mark.slow
def test_logins_alone_on_a_narrow_dark_screen(browser, either_store):
    logins = [
        event(f"{day:02} 1{number}:00", player, duration=600)
        for day in range(1, 12)
        for number, player in enumerate(["<script>", 76561198122624102])
    ]
    either_store.insert(rows_of(logins))
    screen = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}
    with visiting(browser, served(either_store), **screen) as tab:
        empty = walk(tab)
        assert "Flow states" in empty["overview"]
        assert "Build" in empty["releases"]
        assert "Daily and monthly actives" not in empty["overview"]
        for player in ("<script>", "76561198122624102"):
            tab.goto("/players")
            follow(tab, tab.get_by_role("link", name=player))
            assert "no account" in follow(tab, tab.get_by_text("All their characters", exact=True))
            follow(tab, tab.get_by_label("Characters").get_by_role("link"))
            assert tab.inner_text("h1") == player
        shown = set(tab.locator("h2:visible").all_inner_texts())
        assert "Timeline" in shown
        assert not shown & {"Skill against challenge", "Parties", "Recommended mentors"}


@pytest.mark.slow
def test_a_whole_game(browser, either_store, game_rows):
    for rows in game_rows:
        either_store.insert(rows)
    with visiting(browser, served(either_store)) as tab:
        empty = walk(tab)
        assert set(empty["overview"]) <= {"Recent alerts"}
        assert empty["players"] == empty["groups"] == empty["mentoring"] == []
        assert "The other models over time" not in empty["models"]
        assert "Dead letters" not in empty["health"]

        tab.goto("/?split=%3Ci%3E&hours=24")
        settle(tab)
        tab.locator("chart-canvas").first.hover()
        expect(tab.locator(".tip")).to_contain_text(HOSTILE)
        tab.get_by_label("platform").select_option("platform:console")
        filtered = settle(tab)
        assert "tag=platform%3Aconsole" in tab.url
        tab.reload()
        assert settle(tab) == filtered

        tab.goto("/groups")
        follow(tab, tab.get_by_label("Parties").locator("td a"))
        assert tab.locator("chart-canvas").count() == 2
        assert "Predicted efficiency" in follow(tab, tab.get_by_text("Try another line-up"))
        members = tab.url.count("member=")
        tab.get_by_role("button", name="Add").first.click()
        expect(tab.get_by_role("button", name="Remove")).to_have_count(members + 1)
        follow(tab, tab.get_by_label("Members").locator("td a"))
        assert tab.inner_text("h1") == HOSTILE
        assert "Usual companions" not in tab.locator(".panel:has(.empty) h2").all_inner_texts()

        tab.goto(f"/design?{urlencode({'by': 'task', 'split': 'class'})}")
        settle(tab)
        tab.goto("/retention?who=gone")
        with tab.expect_download() as export:
            tab.get_by_text("Export CSV").click()
        assert HOSTILE in export.value.path().read_text()
        assert "One person" in follow(tab, tab.get_by_label("People to look at").locator("td a"))

        sql = "SELECT account, characters FROM people ORDER BY characters DESC, person LIMIT 1"
        ((account, characters),) = either_store.query(sql).rows
        tab.goto(f"/players?{urlencode({'account': account})}")
        follow(tab, tab.get_by_label("Characters").get_by_role("link", name=account))
        assert tab.inner_text("h1") == account
        assert tab.get_by_label("Characters").get_by_role("link").count() == characters > 1


@pytest.mark.slow
def test_a_patch_on_the_releases_page_and_by_a_warnings_link(browser, store):
    store.insert(rows_of(patch_day.events(patch_day.visits())))
    with visiting(browser, served(store)) as tab:
        tab.goto("/releases")
        settle(tab)
        expect(tab.get_by_role("row").filter(has_text="gate")).to_contain_text("Higher")
        expect(tab.get_by_role("row").filter(has_text="Day-1").locator(".thin")).not_to_have_count(
            0
        )
        tab.get_by_role("combobox", name="Build").select_option("1.0")
        expect(tab.get_by_role("row").filter(has_text="gate")).to_contain_text("Nothing to compare")

        tab.goto("/")
        settle(tab)
        marks = tab.get_by_label("Daily and monthly actives").locator("chart-canvas")
        drawn = marks.evaluate("chart => chart.option().series[0].markLine.data")
        assert [(mark["name"], mark["xAxis"]) for mark in drawn] == [("1.1", 9)]
        warning = tab.get_by_role("row").filter(has_text="task gate")
        assert "task gate · since Mar 12" in follow(tab, warning.get_by_text("See the chart"))
        assert tab.locator("chart-canvas").count() == 3


@pytest.mark.slow
def test_logging_in_searching_and_reading_a_chart_by_keyboard(browser, tmp_path):
    events = [event("01 10:00", "c1", name="Aria"), event("02 10:00", "c2", name="Bo")]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    replay(log, "--store", tmp_path / "store")
    command = ("dashboard", "--store", tmp_path / "store", "--set", "web.password=open sesame")
    with visiting(browser, running(*command)) as tab:
        tab.goto("/players")
        tab.get_by_label("Password").press_sequentially("open sesame\n")
        tab.get_by_role("searchbox").press_sequentially("ari")
        expect(tab.get_by_label("Characters").get_by_role("link")).to_have_text(
            ["Aria", "Their person"]
        )
        tab.keyboard.press("Tab")
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        expect(tab.locator("h1")).to_have_text("Aria")

        tab.goto("/")
        actives = tab.get_by_label("Daily and monthly actives")
        actives.get_by_role("button", name="Table").press("Enter")
        expect(actives.get_by_role("cell")).to_have_text(["Sun, Mar 1", "1", "Mon, Mar 2", "1"])

        tab.goto("/players")
        expect(tab.get_by_role("link", name="Aria").first).to_be_visible()
        with tab.expect_navigation():
            tab.get_by_role("button", name="Log out").click()
        tab.go_back()
        expect(tab.get_by_label("Password")).to_be_visible()
        assert "Aria" not in tab.content()


def test_no_script_of_ours_writes_html():
    scripts = [path for path in STATIC.rglob("*.js") if "vendor" not in path.parts]
    assert scripts
    sinks = ("innerHTML", "outerHTML", "insertAdjacentHTML", "document.write")
    assert not [path for path in scripts if any(sink in path.read_text() for sink in sinks)]
