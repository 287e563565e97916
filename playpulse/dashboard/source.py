"""The dashboard's hold on the store: a few read-only connections, and what it knows of the game."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar, cast

from playpulse.reports.game import Game, describe_game
from schemas.settings.web import WebSettings
from sinks.store import Store

CONNECTIONS = 4
GAME_SECONDS = 1.0
KEPT_ANSWERS = 200
KEPT_PER_SECOND = 100
KEPT_AT_MOST = 600

T = TypeVar("T")


class Source:
    """`day` holds the fields of the day boundary that replace the engine's."""

    def __init__(self, store: Store, web: WebSettings, day: Mapping[str, str]) -> None:
        self.web = web
        self.demo_progress: float | None = None
        """The share of the simulated game that has streamed in, if this is the demo."""
        self._day = day
        self._stores = [store.another().read_only(web.query_seconds) for _ in range(CONNECTIONS)]
        self._idle = asyncio.Queue[Store]()
        for reader in self._stores:
            self._idle.put_nowait(reader)
        self._game: tuple[float, Game] | None = None
        self._describing = threading.Lock()
        self._kept: dict[str, tuple[float, Any]] = {}
        self._keeping = threading.Lock()

    @asynccontextmanager
    async def reader(self) -> AsyncIterator[Store]:
        """Waits its turn, so that many requests can't swamp the store."""
        store = await self._idle.get()
        try:
            yield store
        finally:
            self._idle.put_nowait(store)

    def game(self, store: Store) -> Game:
        """Kept for a moment, since all of a page's panels ask at once."""
        with self._describing:
            if self._game is None or time.monotonic() > self._game[0]:
                game = describe_game(store, self._day)
                self._game = (time.monotonic() + GAME_SECONDS, game)
            return self._game[1]

    def kept(self, key: str, compute: Callable[[], T]) -> T:
        """Reuse an answer for a time in step with its cost, so slow ones can't hog the store."""
        began = time.monotonic()
        if (earlier := self._kept.get(key)) and began < earlier[0]:
            return cast(T, earlier[1])
        streaming = self.demo_progress not in (None, 1)
        answer = compute()
        seconds = min((time.monotonic() - began) * KEPT_PER_SECOND, KEPT_AT_MOST)
        with self._keeping:
            self._kept.pop(key, None)
            self._kept[key] = (began if streaming else began + seconds, answer)
            if len(self._kept) > KEPT_ANSWERS:
                del self._kept[next(iter(self._kept))]
        return answer

    def close(self) -> None:
        for store in self._stores:
            store.close()
