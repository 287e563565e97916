"""Whole tasks in a real Chromium, over logs whose numbers can be counted by hand."""

import csv
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from schemas.tables.dead_letters import DeadLetter
from tests.dashboard.sites import event, rows_of, running
from tests.dashboard.test_browser import (  # noqa: F401
    HOSTILE,
    browser,
    follow,
    served,
    settle,
    visiting,
)
from tests.dashboard.test_campaign import in_thread, live  # noqa: F401
from tests.driving import at
from tests.live import checks

pytestmark = pytest.mark.slow


def launch():
    """Of 25 who join on March 2, 10 return the next day. Of 3 who join on the 10th, one does."""

    def visit(day, player, joined, **more):
        created = f"2026-03-{joined:02}T09:00:00Z"
        return event(f"{day:02} 10:00", player, created=created, account=f"{player}@", **more)

    def tags(number):
        return {"platform": "ios", "store": "apple"} if number < 5 else {"platform": "android"}

    veteran = {"created": "2025-01-01T00:00:00Z", "tags": {"platform": "pc"}}
    events = [event(f"{day:02} 09:00", "veteran", **veteran) for day in range(1, 21)]
    events += [visit(2, f"p{n}", 2, tags=tags(n), name=f"Name{n}") for n in range(25)]
    events += [visit(3, f"p{n}", 2, tags=tags(n)) for n in range(10)]
    events += [visit(10, f"q{n}", 10) for n in range(3)] + [visit(11, "q0", 10)]
    events += [event("03 10:01", "p0", "purchase", amount=5)]
    events += [event("11 10:01", "q0", "purchase", amount=7)]
    return sorted(events, key=lambda fields: fields["ts"])


@pytest.fixture
def visit(browser, store):  # noqa: F811
    @contextmanager
    def start(events, **screen):
        store.insert(rows_of(events, "churn.horizon_days=14", "outages.min_hours=1000"))
        with visiting(browser, served(store), locale="en-US", **screen) as tab:
            yield tab

    return start


def go(tab, path):
    tab.goto(path)
    return settle(tab)


def menu(tab, title):
    return follow(tab, tab.get_by_role("navigation").get_by_role("link", name=title, exact=True))


def figure(tab, label):
    return tab.locator(".stat").filter(has=tab.get_by_text(label, exact=True)).locator(".value")


def panel(tab, title):
    return tab.locator(f'section[aria-label="{title}"]')


def period(tab):
    return tab.get_by_label("Dates", exact=True).locator("option:checked")


def test_choosing_days_and_keeping_them_from_page_to_page(visit):
    with visit(launch()) as tab:
        go(tab, "/?days=14")
        expect(period(tab)).to_have_text("Last 14 days")
        expect(figure(tab, "Revenue")).to_have_text("$7")
        expect(figure(tab, "New players")).to_have_text("3")
        expect(figure(tab, "Day-1 retention").locator(".thin")).to_have_text("33%")

        tab.get_by_label("Dates", exact=True).select_option(label="All time")
        expect(figure(tab, "Revenue")).to_have_text("$12")
        expect(figure(tab, "Day-1 retention")).to_have_text("39%")
        expect(figure(tab, "Day-1 retention").locator(".thin")).to_have_count(0)
        cohorts = panel(tab, "Cohorts").locator("tbody td:nth-child(3)")
        expect(cohorts).to_have_text(["39%11 of 28", "33%1 of 3", "40%10 of 25"])
        expect(cohorts.locator(".thin")).to_have_text(["33%1 of 3"])

        tab.get_by_label("Dates", exact=True).select_option(label="Custom dates")
        tab.get_by_label("Last day").fill("2026-03-05")
        tab.get_by_label("First day").fill("2025-12-01")
        remark = tab.locator("#filters [role=status]")
        expect(remark).to_contain_text("The log runs from Mar 1, 2026 to Mar 20, 2026")
        expect(figure(tab, "Revenue")).to_have_text("$5")
        tab.get_by_label("First day").fill("2026-03-09")
        expect(remark).to_contain_text("still shows Dec 1, 2025 to Mar 5, 2026")

        menu(tab, "Players")
        follow(tab, panel(tab, "Characters").get_by_role("link"))
        menu(tab, "Overview")
        expect(tab.get_by_label("First day")).to_have_value("2025-12-01")
        expect(figure(tab, "New players")).to_have_text("25")


def test_finding_a_player_past_an_account_filter_and_the_end_of_the_list(visit):
    with visit(launch()) as tab:
        go(tab, "/players?account=p3@")
        found = panel(tab, "Characters")
        tab.get_by_role("searchbox").fill("name2")
        expect(found).to_contain_text("There is nothing for the search name2, account p3@.")
        found.get_by_role("button", name="Show all accounts").click()
        expect(found.locator("tbody tr")).to_have_count(len([2, *range(20, 25)]))

        go(tab, "/players?offset=90")
        found.get_by_role("button", name="Go to the first page").click()
        expect(found.locator(".pager span")).to_have_text("1\N{EN DASH}15 of 29")

        go(tab, "/players?q=name&tag=platform:android&tag=store:apple")
        found.get_by_role("button", name="Clear the filters").click()
        expect(found.locator(".pager span")).to_contain_text("of 29")
        expect(tab.get_by_role("searchbox")).to_have_value("")
        expect(tab.get_by_label("platform")).to_have_value("")


def test_pages_fit_the_game_and_an_empty_panel_gives_its_cause(visit):
    with visit(launch()) as tab:
        go(tab, "/?tag=platform:pc")
        titles = set(tab.locator("nav a:visible").all_inner_texts())
        assert titles & {"Groups", "Mentoring", "Players"} == {"Players"}
        expect(panel(tab, "Flow states")).to_contain_text("It has no level, challenge, or outcome.")
        expect(panel(tab, "Revenue")).to_contain_text("There is nothing for platform:pc.")
        go(tab, "/retention")
        expect(panel(tab, "How risk is spread")).to_contain_text("The model is still warming up")
        assert "left out of the menu" in go(tab, "/groups")


def test_exporting_those_who_are_gone_on_a_phone(visit, store):
    with visit(launch(), viewport={"width": 390, "height": 800}) as tab:
        store.execute(
            "INSERT INTO people_data SELECT * REPLACE (0.8 AS risk, version + 1 AS version, "
            "[map('q0', 'away for 1 day', 'q1', 'away for 10 days', 'q2', 'away for 9 days', "
            "player, 'failed 2 of 3 tasks')[player]] AS reasons) FROM people_data FINAL"
        )
        go(tab, "/retention")
        expect(figure(tab, "Still playing")).to_have_text("4")
        expect(figure(tab, "Spending at risk")).to_have_text("$5.60")
        expect(panel(tab, "The commonest reasons").locator("td")).to_have_text(
            ["Away for 1\N{EN DASH}10 days", "3 of 4", "Failed 2 of 3 tasks", "1 of 4"]
        )
        tab.get_by_role("button", name="Already gone").click()
        settle(tab)
        with tab.expect_download() as export:
            tab.get_by_text("Export CSV").click()
        gone = list(csv.DictReader(export.value.path().read_text("utf-8-sig").splitlines()))
        assert {row["player"] for row in gone} == {f"p{n}" for n in range(25)}
        assert {(row["risk"], row["spend_at_risk"]) for row in gone} == {("", "")}


def test_a_risk_from_before_someone_came_back_says_so(visit, store):
    with visit(launch()) as tab:
        store.execute(
            "INSERT INTO people_data SELECT * REPLACE (0.8 AS risk, version + 1 AS version, "
            "last_seen + toIntervalHour(if(player = 'q0', -1, 1)) AS risk_at) "
            "FROM people_data FINAL"
        )
        people = dict(store.query("SELECT player, person FROM people").rows)
        assert "Has played since this score" in go(tab, f"/person?person={people['q0']}")
        assert "Of staying away for" in go(tab, f"/person?person={people['q1']}")


def test_dates_have_their_year_in_a_long_log(visit):
    first = [{"ts": at(days=-ago), "player": f"early{ago}"} for ago in range(200, 0, -4)]
    with visit([*first, *launch()]) as tab:
        go(tab, "/?days=2")
        actives = panel(tab, "Daily and monthly actives")
        actives.get_by_role("button", name="Table").click()
        expect(actives.locator("td:first-child")).to_have_text(
            ["Thu, Mar 19, 2026", "Fri, Mar 20, 2026"]
        )


def test_reading_a_reject_and_looking_up_a_route(visit, store):
    letter = DeadLetter("log", "log:7", at(), "not JSON", "it is markup", HOSTILE.encode())
    store.insert({DeadLetter: [letter]})
    with visit(launch()) as tab:
        go(tab, "/health")
        expect(figure(tab, "Dead letters")).to_have_text("1")
        expect(panel(tab, "Dead letters").locator("pre")).to_have_text(HOSTILE)

        menu(tab, "API")
        route = tab.locator("details", has=tab.get_by_text("GET /api/accounts", exact=True))
        route.locator("summary").click()
        expect(route.locator("pre")).to_contain_text(tab.url.replace("reference", "api/accounts"))
        expect(route.get_by_role("row", name="limit").get_by_role("cell")).to_have_text(
            ["limit", "integer, 1 to 1000", "25", "The most rows to give"]
        )
        expect(route.locator("table").last.locator("td:first-child")).to_have_text(
            ["account", "characters", "last_seen"]
        )


def test_the_overview_follows_what_is_sent_to_live_workers(browser, live):  # noqa: F811
    def send(*events):
        in_thread(checks.produce, live, events, b"main")

    live.wait_for(live.start_worker().ready)
    dashboard = running("dashboard", *(f"--set={each}" for each in live.settings))
    with visiting(browser, dashboard) as tab:
        assert "This store has no events" in go(tab, "/")
        send(*(checks.event(player) for player in ("ann", "bo", "cy")))
        expect(figure(tab, "Online now")).to_have_text("3")
        expect(panel(tab, "Revenue")).to_contain_text("It has no purchase events")

        send(
            checks.event("di"),
            checks.event("ed"),
            checks.event("ann"),
            checks.event("bo", type="purchase", amount=12.5),
            checks.event("di", type="purchase", amount=5),
            checks.event("di", type="purchase", amount=-1),
        )
        expect(figure(tab, "Online now")).to_have_text("5")
        expect(figure(tab, "Revenue")).to_have_text("$16.50")
        expect(tab.locator("#freshness")).to_have_text("Newest event just now")
