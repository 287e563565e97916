"""The Player Command Center: finding a character, and all that is known of one."""

from typing import Annotated

from fastapi import HTTPException, Query
from pydantic import AwareDatetime

from playpulse.dashboard.api import Api, Limit, Offset, Reader, Tagged, TheGame, ThePlayer, text
from playpulse.dashboard.pages import Page
from playpulse.reports import characters, player_history
from playpulse.reports.characters import Character, Characters
from playpulse.reports.recent_alerts import RecentAlert, recent_alerts
from playpulse.reports.scope import Rows, Scope
from schemas.time import DAY, to_millis

PAGES = [
    Page(
        "players",
        "Players",
        "Search by id or name, or browse from server to account to character.",
        order=10,
        icon="M12 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM4.5 20.5a7.5 6 0 0 1 15 0",
        filters=("server", "tags"),
    ),
    Page("player", "Player", under="players"),
]
api = Api("Players")

EVENT_DAYS = 7


@api.answer("/player")
def player(store: Reader, key: ThePlayer) -> Character:
    """One character as of now, with their churn risk, its reasons and their flow state."""
    if not (found := characters.characters_of(store, key.server, [key.player])):
        raise HTTPException(404, f"the server {key.server!r:.80} has no player {key.player!r:.80}")
    return found[0]


@api.answer("/players")
def players(
    store: Reader,
    scope: Tagged,
    q: Annotated[str, text("Part of an id, a name or an account, in any letter case")] = "",
    account: Annotated[str | None, text("Only this account's characters")] = None,
    limit: Limit = 25,
    offset: Offset = 0,
) -> Characters:
    """Characters: exact matches first, then the most recently seen."""
    return characters.find_characters(store, scope, q, account, limit, offset)


@api.answer("/servers")
def servers(store: Reader) -> Rows:
    """Each `server`, with its `characters`, how many are `online`, and its `last_seen`."""
    return characters.servers(store)


@api.answer("/accounts")
def accounts(store: Reader, scope: Tagged, limit: Limit = 25, offset: Offset = 0) -> Rows:
    """Each `account`, with its `characters` and `last_seen`, the most recent first."""
    return characters.accounts(store, scope, limit, offset)


@api.answer("/player/sessions")
def player_sessions(store: Reader, key: ThePlayer) -> Rows:
    """Their newest 1,000 rows of `sessions`."""
    return player_history.sessions(store, *key)


@api.answer("/player/events")
def player_events(
    store: Reader,
    key: ThePlayer,
    since: Annotated[AwareDatetime, Query(description="Such as a session's start")],
    until: Annotated[AwareDatetime, Query(description=f"At most {EVENT_DAYS} days later")],
) -> Rows:
    """Their newest 1,000 events between two times."""
    first, last = to_millis(since), to_millis(until)
    if not 0 <= last - first <= EVENT_DAYS * DAY:
        raise HTTPException(422, f"until must be after since, by at most {EVENT_DAYS} days")
    return player_history.events(store, *key, first, last)


@api.answer("/player/levels")
def player_levels(store: Reader, key: ThePlayer) -> Rows:
    """Their indices by level. `_class` and `_all` mark the medians of their class and server.

    `gap` is the mean of `challenge` less `level`; 80% of players lie from `gap_low` to `gap_high`.
    """
    return player_history.levels_against_peers(store, *key)


@api.answer("/player/risk")
def player_risk(store: Reader, key: ThePlayer) -> Rows:
    """Their newest 1,000 rows of `churn_scores`."""
    return player_history.churn_scores(store, *key)


@api.answer("/player/flow")
def player_flow(store: Reader, key: ThePlayer) -> Rows:
    """Their newest 1,000 rows of `flow_states`."""
    return player_history.flow_changes(store, *key)


@api.answer("/player/alerts")
def player_alerts(store: Reader, game: TheGame, key: ThePlayer) -> list[RecentAlert]:
    """Their newest 50 alerts."""
    return recent_alerts(store, Scope.of(game, key.server), 50, player=key.player)
