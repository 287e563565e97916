"""What a module of routes is written with: the router, and the arguments that a route may take."""

import functools
from collections.abc import AsyncIterator, Callable
from datetime import date
from typing import Annotated, Any, NamedTuple, get_type_hints

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from playpulse.dashboard.source import Source
from playpulse.reports.game import Game
from playpulse.reports.scope import MAX_DAYS, Scope
from schemas.event import MAX_TEXT
from sinks.store import Store

Route = Callable[..., Any]


class Api(APIRouter):
    """Routes under /api, listed in the OpenAPI document under `topic`."""

    def __init__(self, topic: str) -> None:
        super().__init__(prefix="/api", tags=[topic])
        self.answers: dict[str, Any] = {}
        """The type of each path's answer."""

    def answer(self, path: str) -> Callable[[Route], Route]:
        """Serve a function's result as JSON. Its docstring and return type document it."""

        def register(route: Route) -> Route:
            @functools.wraps(route)
            def respond(**arguments: Any) -> Response:
                body = msgspec.json.encode(route(**arguments))
                return Response(body, media_type="application/json")

            self.answers[self.prefix + path] = get_type_hints(route)["return"]
            self.get(path, response_model=None)(respond)
            return route

        return register


async def _source(request: Request) -> Source:
    source: Source = request.app.state.source
    return source


TheSource = Annotated[Source, Depends(_source)]


async def _reader(source: TheSource) -> AsyncIterator[Store]:
    async with source.reader() as store:
        yield store


Reader = Annotated[Store, Depends(_reader, scope="function")]
"""A read-only connection that is this request's own."""


def _game(source: TheSource, store: Reader) -> Game:
    return source.game(store)


TheGame = Annotated[Game, Depends(_game)]


def text(meaning: str) -> Any:
    """A parameter that holds an id or a name."""
    return Query(description=meaning, max_length=MAX_TEXT)


Server = Annotated[str | None, text("One server; else all")]
Tags = Annotated[
    list[str] | None, Query(description="`name:value`; repeat it to require several", max_length=8)
]
Limit = Annotated[int, Query(description="The most rows to give", ge=1, le=1_000)]
Offset = Annotated[int, Query(description="Rows to pass over", ge=0, le=10_000_000)]


async def _on_server(game: TheGame, server: Server = None) -> Scope:
    return Scope.of(game, server)


async def _tagged(game: TheGame, server: Server = None, tag: Tags = None) -> Scope:
    return Scope.of(game, server, tags=_parse_tags(tag))


async def _filtered(
    game: TheGame,
    server: Server = None,
    tag: Tags = None,
    first: Annotated[date | None, Query(alias="from", description="The first game day")] = None,
    last: Annotated[date | None, Query(alias="to", description="The last; else today")] = None,
    days: Annotated[int, Query(description="How many, without `from`", ge=1, le=MAX_DAYS)] = 30,
) -> Scope:
    return Scope.of(game, server, first, last, days, _parse_tags(tag))


OnServer = Annotated[Scope, Depends(_on_server)]
"""Takes `server`."""
Tagged = Annotated[Scope, Depends(_tagged)]
"""Takes `server` and `tag`."""
Filtered = Annotated[Scope, Depends(_filtered)]
"""Takes `server`, `tag`, `from`, `to` and `days`."""


class PlayerKey(NamedTuple):
    server: str
    player: str


async def _player(
    player: Annotated[str, text("The character's id")],
    server: Annotated[str, text("The character's server")] = "main",
) -> PlayerKey:
    return PlayerKey(server, player)


ThePlayer = Annotated[PlayerKey, Depends(_player)]


def _parse_tags(given: list[str] | None) -> dict[str, str]:
    tags = {}
    for tag in given or ():
        name, colon, value = tag.partition(":")
        if not colon:
            raise HTTPException(422, f"tag is {tag!r:.80}; give name:value, such as platform:pc")
        tags[name] = value
    return tags
