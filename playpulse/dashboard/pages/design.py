"""Game design: the level curve, the funnel and the walls, and each player's forecast."""

from typing import Annotated

from playpulse.dashboard.api import Api, OnServer, Reader, Tagged, ThePlayer, text
from playpulse.dashboard.pages import Page
from playpulse.reports.funnel import Step, funnel
from playpulse.reports.level_curve import CurveLevel, audit_level_curve
from playpulse.reports.player_forecast import Forecast, forecast
from playpulse.reports.scope import Rows
from schemas.tables.walls import Unit

PAGES = [
    Page(
        "design",
        "Game design",
        "Where the game asks too much or too little, and where players stop.",
        order=40,
        icon="M3 20h5v-5h5v-5h5V5h3",
        filters=("server", "tags"),
    )
]
api = Api("Game design")


@api.answer("/design/curve", slow=True)
def curve(store: Reader, scope: Tagged) -> list[CurveLevel]:
    """The XP that each level asks for, against the time that it takes."""
    return audit_level_curve(store, server=scope.server, tags=scope.tags)


@api.answer("/design/funnel", slow=True)
def level_funnel(
    store: Reader,
    scope: Tagged,
    by: Unit = "level",
    split: Annotated[str | None, text("`class`, or `tag:NAME`")] = None,
) -> list[Step]:
    """How many reached, completed and left at each level or task, up to the first 200."""
    if by == "task":
        store.keep_some_players("events", 500_000)
    return funnel(store, by, split=split, server=scope.server, tags=scope.tags, places=200)


@api.answer("/design/walls")
def walls(store: Reader, scope: OnServer) -> Rows:
    """Up to 200 rows of `walls`: those that stand, and then those that were cleared."""
    # Each shard finds the same wall. The one that has most players there speaks for them all.
    once = "LIMIT 1 BY server, unit, place, cleared IS NULL" if scope.game.shards > 1 else ""
    return scope.rows(
        store,
        f"""
        SELECT * FROM walls WHERE {scope.on_server}
        ORDER BY cleared IS NOT NULL, level, place, server, players DESC, shard {once} LIMIT 200
        """,
    )


@api.answer("/player/forecast")
def player_forecast(store: Reader, key: ThePlayer) -> Forecast:
    """Their time to the next level, and the forecasts of their efficiency and success."""
    return forecast(store, *key)
