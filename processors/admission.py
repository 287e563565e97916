"""Deciding whether an event counts: not from a shared id, not past a limit, not a repeat."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Final

from xxhash import xxh3_64_digest

from processors.happening import Happening
from processors.keyed import Keyed
from processors.placeholders import Placeholders
from processors.player import Player
from schemas.errors import Rejected
from schemas.time import HOUR

if TYPE_CHECKING:
    from processors.world import World

IDS_KEPT: Final = 1_000
IDS_KEPT_FOR: Final = 48 * HOUR
DIGEST_BYTES: Final = 8
_SLACK: Final = 32
"""Old ids are dropped this many at a time."""

# A set of ids would take 100 KB a player, and searching 8 KB of digests for every event is slow.
# So each id also leaves one character in a string, which is searched first, at memchr's speed.
_FIRST_MARK: Final = 0x100


def _has(player: Player, mark: str, digest: bytes) -> bool:
    marks = player.id_marks
    place = marks.find(mark, max(len(marks) - IDS_KEPT, 0))
    while place >= 0 and not player.id_digests.startswith(digest, place * DIGEST_BYTES):
        place = marks.find(mark, place + 1)
    return place >= 0


class Admission:
    def __init__(self, world: World) -> None:
        self._world = world
        self._limits = limits = world.settings.events
        self._players = world.players
        self._placeholders = Placeholders(limits)
        self._tasks = world.state.keyed("known/tasks", str)
        self._kinds = world.state.keyed("known/kinds", str)
        self._tags = world.state.keyed("known/tags", str)
        self._forgetting = world.timers.add("ids", self._forget_ids, per_player=True)
        self._digest: bytes | None = None
        self._mark = ""

    def admit(self, event: Happening) -> Player | None:
        """The event's player, or None for a repeat. Raises Rejected, having changed nothing."""
        player = self._players.get(event.player)
        if player is None:
            self._refuse_placeholder(event.player)
        if (name := event.row.id) is None:
            self._digest = None
        else:
            digest = self._digest = xxh3_64_digest(name.encode())
            mark = self._mark = chr(_FIRST_MARK + (digest[0] << 7 | digest[1] >> 1))
            if player is not None and mark in player.id_marks and _has(player, mark, digest):
                return None
        # One copy of each word serves all players, and is found in a dict without being read.
        task = None if event.task is None else self._tasks.items.get(event.task)
        kind = None if event.kind is None else self._kinds.items.get(event.kind)
        if (
            (task is None and event.task is not None)
            or (kind is None and event.kind is not None)
            or (event.tags is not None and not self._are_tags(event.tags))
            or (event.counts is not None and not self._are_tags(event.counts))
            or event.row.motivations is not None
        ):
            self._learn_words(event)
        else:
            event.task, event.kind = task, kind
        if player is None:
            player = Player(event.player)
            self._world.players.put(player.id, player)
        return player

    def remember(self, player: Player) -> None:
        """Keep the admitted event's id. This follows the timers, which may forget older ones."""
        now = player.heard_at = self._world.clock.now
        if self._digest is None:
            return
        marks = player.id_marks
        if not marks:
            self._forgetting.set(player.id, now + IDS_KEPT_FOR)
        elif len(marks) == IDS_KEPT + _SLACK:
            marks = marks[_SLACK:]
            del player.id_digests[: _SLACK * DIGEST_BYTES]
        player.id_marks = marks + self._mark
        player.id_digests += self._digest

    def _are_tags(self, named: dict[str, Any]) -> bool:
        return all(name in self._tags.items for name in named)

    def _forget_ids(self, key: str) -> None:
        player = self._players.need(key)
        if (due := player.heard_at + IDS_KEPT_FOR) > self._world.now:
            self._forgetting.set(key, due)
        else:
            player.id_marks, player.id_digests = "", bytearray()
            self._world.players.touch(key)

    def _refuse_placeholder(self, player: str) -> None:
        if not player.strip() or player in self._placeholders:
            raise Rejected("placeholder player", f"{player!r} is in events.placeholder_players")

    def _learn_words(self, event: Happening) -> None:
        limits = self._limits
        tags = {*(event.tags or ()), *(event.counts or ()), *(event.row.motivations or ())}
        vocabularies: list[tuple[str, Keyed[str], int, Collection[str | None]]] = [
            ("tasks", self._tasks, limits.max_tasks, [event.task]),
            ("kinds", self._kinds, limits.max_kinds, [event.kind]),
            ("tags", self._tags, limits.max_tags, tags),
        ]
        additions = []
        for what, known, limit, words in vocabularies:
            new = sorted(word for word in words if word is not None and word not in known.items)
            if new and len(known.items) + len(new) > limit:
                detail = f"{new[-1]!r:.80} is past the {limit:,} of events.max_{what}"
                raise Rejected(f"too many {what}", detail)
            additions += [(known, word) for word in new]
        for known, word in additions:
            known.put(word, word)
