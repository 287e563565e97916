"""Each build beside the one before."""

from collections.abc import Callable
from typing import Annotated

from playpulse.dashboard.api import Api, Filtered, Reader, Tagged, TheSource, text
from playpulse.dashboard.pages import Page
from playpulse.reports.releases import happenings, play, timeline
from playpulse.reports.releases.periods import like_age
from playpulse.reports.releases.study import Compared, Study
from playpulse.reports.scope import MAX_DAYS

PAGES = [
    Page(
        "releases",
        "Releases",
        "What changed with each build, among like people at like hours.",
        order=5,
        icon="M4 4h8l8 8-8 8-8-8zM8.5 8.5h.01",
        filters=("server", "tags"),
    )
]
api = Api("Releases")

Build = Annotated[str | None, text("The build; else the newest")]
Against = Annotated[str | None, text("An earlier build; else the one before it on each platform")]


def _measured(study: Study, measure: Callable[[Study], Compared]) -> Compared:
    return measure(study) if study.pairs else study.answer([])


@api.answer("/releases", slow=True)
def releases(store: Reader, scope: Tagged) -> list[timeline.Release]:
    """The builds, newest first, and when each came out. Of the tags, only the platform counts."""
    if scope.game.is_longer(MAX_DAYS):
        store.tell(f"the last {MAX_DAYS:,} days")
    return timeline.releases(scope, timeline.rollouts(store, scope))


@api.answer("/releases/days", slow=True)
def builds_by_day(store: Reader, scope: Filtered) -> play.Spread:
    """Each day's people, by the build that they played last."""
    return play.daily_builds(store, scope)


@api.answer("/releases/adoption", slow=True)
def adoption(
    store: Reader, scope: Tagged, build: Build = None, against: Against = None
) -> Compared:
    """The share of people who played on the build in its first week, or as much as has passed."""
    return _measured(Study(store, scope, build, against, pairing=like_age), play.adoption)


@api.answer("/releases/errors", slow=True)
def errors(store: Reader, scope: Tagged, build: Build = None, against: Against = None) -> Compared:
    """The share of player-days with any error, whose `name` is null, and with each named one."""
    return _measured(Study(store, scope, build, against, events=True), happenings.errors)


@api.answer("/releases/failures", slow=True)
def failures(
    store: Reader, scope: Tagged, build: Build = None, against: Against = None
) -> Compared:
    """People's share of failed attempts at all stages, whose `name` is null, and at each."""
    return _measured(Study(store, scope, build, against, events=True), happenings.failures)


@api.answer("/releases/sessions", slow=True)
def sessions(
    store: Reader, scope: Tagged, build: Build = None, against: Against = None
) -> Compared:
    """The mean `minutes` of a session."""
    return _measured(Study(store, scope, build, against), play.session_length)


@api.answer("/releases/d1", slow=True)
def next_day(
    store: Reader, scope: Tagged, source: TheSource, build: Build = None, against: Against = None
) -> Compared:
    """The share of those who joined on the build who were active on the next day."""
    veteran_days = source.web.veteran_days
    return _measured(Study(store, scope, build, against), lambda s: play.next_day(s, veteran_days))


@api.answer("/releases/revenue", slow=True)
def revenue(store: Reader, scope: Tagged, build: Build = None, against: Against = None) -> Compared:
    """The `revenue` of a player-day, before refunds, and the share of them that are `paying`."""
    return _measured(Study(store, scope, build, against, events=True), happenings.revenue)
