"""Which characters of a world belong to one person."""

from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from processors.placeholders import Placeholders
from processors.player import Player
from processors.saving import Saved
from processors.world import World

CHARACTERS_KEPT: Final = 16


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Account(Saved):
    characters: list[str]


class Accounts:
    def __init__(self, world: World) -> None:
        self._players = world.players
        self._characters = world.state.crowd("churn/accounts", Account)
        self._shared = Placeholders(world.settings.events)
        self._world = world
        world.forgetting.append(self.forget)
        world.erasing.append(self._erase)

    def _erase(self, name: str) -> None:
        """A character may also be listed under an account that they had before."""
        for account, known in self._characters.mentioning(name, lambda a: name in a.characters):
            known.characters.remove(name)
            self._characters.touch(account)
            if not known.characters:
                self._characters.remove(account)
        for _, player in self._players.mentioning(name, lambda who: name in who.active_elsewhere):
            player.active_elsewhere = tuple(n for n in player.active_elsewhere if n != name)
            self._world.touch(player)

    def enrol(self, player: Player) -> None:
        account = player.account
        # A shard would join only the characters that chance has put in it.
        if account is None or self._world.shard.split:
            return
        known = self._characters.get(account)
        if (known is None or player.id not in known.characters) and account not in self._shared:
            others = sorted(self.others(player), key=lambda other: other.last_seen or 0)
            newest = [other.id for other in others[1 - CHARACTERS_KEPT :]]
            self._characters.put(account, Account([*newest, player.id]))

    def forget(self, player: Player) -> None:
        if player.account is None:
            return
        if others := self.others(player):
            self._characters.put(player.account, Account([other.id for other in others]))
        else:
            self._characters.remove(player.account)

    def others(self, player: Player) -> list[Player]:
        """The account's other characters."""
        known = self._characters.get(player.account or "")
        if known is None:
            return []
        found = [self._players.get(name) for name in known.characters if name != player.id]
        return [other for other in found if other and other.account == player.account]
