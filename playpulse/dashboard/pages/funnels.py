"""Funnels over the game's own events, and their saved views."""

from datetime import date
from typing import Annotated, Any

from fastapi import Body, Depends, HTTPException, Query, Response
from msgspec.structs import astuple
from pydantic import StringConstraints

from playpulse.dashboard.api import Api, Editor, Exact, Limit, Offset, Reader, Tagged, text
from playpulse.dashboard.downloads import csv_file, csv_route
from playpulse.dashboard.pages import Page
from playpulse.dashboard.pages.business import BrokenDown
from playpulse.dashboard.pages.retention import EXPORT_ROWS
from playpulse.dashboard.pages.rulebook import Writer
from playpulse.reports.breakdown import ALL, OTHER, UNTAGGED
from playpulse.reports.funnels import views
from playpulse.reports.funnels.counts import (
    Dropped,
    FunnelStep,
    StepName,
    count_steps,
    dropped_at,
    step_names,
)
from playpulse.reports.funnels.paths import MAX_STEPS, Paths
from playpulse.reports.scope import MAX_DAYS, Scope
from schemas.event import MAX_TEXT

PAGES = [
    Page(
        "funnels",
        "Funnels",
        "How many get from one event to the next, how long it takes, and who drops out.",
        order=35,
        icon="M4 5h16l-6 8v6l-4-2v-4z",
        filters=("server", "dates", "tags"),
    )
]
api = Api("Funnels")

Steps = Annotated[
    list[Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT)]],
    Query(description="An `event` name or a `type`; repeat it, in order", max_length=MAX_STEPS),
]
Window = Annotated[
    float | None,
    Query(description="From the first step; else no limit", gt=0, le=views.MAX_WINDOW_HOURS),
]
ViewName = Annotated[str, Query(description="The view's name", max_length=80)]


def _paths(
    store: Reader,
    chosen: Tagged,
    breakdown: BrokenDown,
    step: Steps,
    window_hours: Window = None,
    first: Annotated[date | None, Query(alias="from", description="The first day of entry")] = None,
    last: Annotated[date | None, Query(alias="to", description="The last; else today")] = None,
    days: Annotated[
        int, Query(description="How many, without `from`", ge=1, le=MAX_DAYS)
    ] = MAX_DAYS,
) -> Paths:
    scope = Scope.of(chosen.game, chosen.server, first, last, days, chosen.tags)
    if first is None and last is None and days == MAX_DAYS and scope.game.is_longer(days):
        store.tell(f"those who entered in the last {MAX_DAYS:,} days")
    return Paths(store, scope, step, window_hours, breakdown)


ThePaths = Annotated[Paths, Depends(_paths)]


async def _where(
    paths: ThePaths,
    breakdown: BrokenDown,
    at: Annotated[int, Query(description="The step that they did not reach, from 1", ge=2)] = 2,
    group: Annotated[str, text("One group of the breakdown, as the funnel names it")] = ALL,
) -> tuple[int, str]:
    if at > len(paths.steps):
        raise HTTPException(422, f"at is {at}, but the funnel's last step is {len(paths.steps)}")
    named = group in (OTHER, UNTAGGED) or group.startswith(f"{breakdown.tag}:")
    if group != ALL and not (breakdown.tag and named):
        raise HTTPException(422, f"group is {group!r:.80}, which this breakdown does not have")
    return at, group


Where = Annotated[tuple[int, str], Depends(_where)]


@api.answer("/funnel", slow=True)
def event_funnel(store: Reader, paths: ThePaths, exact: Exact = False) -> list[FunnelStep]:
    """How many people took each step after those before it. By default it covers the whole log."""
    if not exact:
        paths.sample()
    return count_steps(paths)


@api.answer("/funnel/dropped", slow=True)
def dropped(
    store: Reader,
    paths: ThePaths,
    where: Where,
    exact: Exact = False,
    limit: Limit = 25,
    offset: Offset = 0,
) -> list[Dropped]:
    """The people who reached the step before and not this one, the most recent first."""
    if not exact:
        paths.sample()
    return dropped_at(paths, *where, limit, offset)


@csv_route(api, "/funnel/dropped.csv")
def dropped_csv(paths: ThePaths, where: Where) -> Response:
    """The same list as CSV, up to 100,000 rows. It is never a sample."""
    rows = [astuple(person) for person in dropped_at(paths, *where, EXPORT_ROWS)]
    return csv_file(f"dropped-at-step-{where[0]}", Dropped.__struct_fields__, rows)


@api.answer("/funnel/steps", slow=True)
def funnel_steps(store: Reader) -> list[StepName]:
    """What a step may be: the log's types, and its 500 commonest event names."""
    return step_names(store)


@api.answer("/funnel/views")
def funnel_views(store: Reader) -> list[views.FunnelView]:
    """The saved views, by name. There are at most 200."""
    return views.saved_views(store)


@api.write("/funnel/views", "PUT")
def save_funnel_view(
    writer: Writer,
    author: Editor,
    name: ViewName,
    funnel: Annotated[dict[str, Any], Body(description="The parameters of `/api/funnel`")],
) -> list[views.FunnelView]:
    """Save a view, in place of any of that name. It answers with them all."""
    views.save_view(writer, name, funnel, author)
    return views.saved_views(writer)


@api.write("/funnel/views", "DELETE")
def delete_funnel_view(writer: Writer, author: Editor, name: ViewName) -> list[views.FunnelView]:
    """Delete a view. It answers with those that are left."""
    if name not in (view.name for view in views.saved_views(writer)):
        raise HTTPException(404, f"no view is called {name!r}")
    views.delete_view(writer, name, author)
    return views.saved_views(writer)
