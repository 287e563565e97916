"""Deciding whether an event counts: not from a shared id, not past a limit, not a repeat."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Final

from processors.play import event_ids
from processors.play.character import Character
from processors.play.event_ids import EventIds
from processors.play.event_view import EventView
from processors.play.transactions import BY_ACCOUNT, RECEIPTS, Transactions
from processors.runtime.scalar_store import ScalarStore
from processors.runtime.state import Declared
from schemas.errors import Rejected

if TYPE_CHECKING:
    from processors.play.world import World

TASKS: Final = Declared("known/tasks", "server", str)
KINDS: Final = Declared("known/kinds", "server", str)
TAGS: Final = Declared("known/tags", "server", str)
STATE: Final[list[Declared[Any]]] = [TASKS, KINDS, TAGS, RECEIPTS, BY_ACCOUNT, *event_ids.STATE]


class Admission:
    def __init__(self, world: World) -> None:
        self._world = world
        self._limits = world.settings.events
        self._characters = world.characters
        self._placeholders = world.context.placeholders
        self._tasks = world.state.scalars(TASKS)
        self._kinds = world.state.scalars(KINDS)
        self._tags = world.state.scalars(TAGS)
        self._ids = EventIds(world)
        self.transactions = Transactions(world)
        self._has_id = False

    def admit(self, event: EventView) -> Character | None:
        """The event's character, or None for a repeat. Raises Rejected, having changed nothing."""
        character = self._characters.get(event.player)
        if character is None:
            self._refuse_placeholder(event.player)
        name = event.row.id
        self._has_id = name is not None
        if name is not None and self._ids.is_repeat(character, event, name):
            return None
        if (
            not event.is_task
            and event.type == "purchase"
            and self.transactions.is_repeat(character, event.row)
        ):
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
        if character is None:
            self._characters.put(event.player, character := Character(event.player))
        return character

    def remember(self, character: Character, event: EventView) -> None:
        """Keep the admitted event's id. This follows the timers, which may forget older ones."""
        character.heard_at = self._world.clock.now
        if self._has_id:
            self._ids.remember(character, event)
        if not event.is_task and event.type == "purchase":
            self.transactions.remember(character, event.row)
        if (guest_id := event.row.guest_id) is not None:
            self.transactions.inherit(character, guest_id)

    def _are_tags(self, named: dict[str, Any]) -> bool:
        return all(name in self._tags.items for name in named)

    def _refuse_placeholder(self, player: str) -> None:
        if not player.strip() or player in self._placeholders:
            raise Rejected("placeholder player", f"{player!r} is in events.placeholder_players")

    def _learn_words(self, event: EventView) -> None:
        limits = self._limits
        tags = {*(event.tags or ()), *(event.counts or ()), *(event.row.motivations or ())}
        vocabularies: list[tuple[str, ScalarStore[str], int, Collection[str | None]]] = [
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
