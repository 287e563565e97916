"""Who plays each character. docs/methods/people.md has the rules."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import mypyc_attr

from processors.people.person import Member, Person, person_id
from processors.runtime.state import Declared
from schemas.tables.offers import FormerIdRow
from schemas.tables.people import IdentityRow, PersonRow, Refusal, RefusedLinksRow

if TYPE_CHECKING:
    from processors.people.game import Game


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Link:
    """From a character to its people."""

    person: str
    """Its first, to whom its play without an account belongs."""
    latest: str | None = None
    """Who played it last, if not the first."""
    newest: str | None = None
    """The last other person to come to it. `Member.previous` leads from them to the rest."""
    claimed: bool = False
    no_guest: bool = False


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Refusals:
    counts: dict[str, int] = field(default_factory=dict)


LINKS: Final = Declared("identity/links", "game", Link)
SHARED_IDS: Final = Declared("identity/shared", "game", str)
"""With `people.shared_player_ids`: the first server on which each id was seen."""
REFUSALS: Final = Declared("identity/refusals", "game", Refusals)
STATE: Final[list[Declared[Any]]] = [LINKS, SHARED_IDS, REFUSALS]


def character_key(server: str, player: str) -> str:
    return f"{len(server)} {server}{player}"


class Identity:
    def __init__(self, game: Game) -> None:
        self.links = game.state.store(LINKS)
        self.shared_ids = game.state.scalars(SHARED_IDS)
        self._game = game
        self._people = game.people
        self._share = game.settings.people.shared_player_ids
        self._most = game.settings.people.max_characters
        self._refusals = game.state.single(REFUSALS)

    def resolve(self, server: str, player: str, owner: str | None, ts: int) -> Person:
        """The person behind a character's play under this account. It has them as a member."""
        link = self.links.get(character_key(server, player))
        if link is None:
            link = self._meet(server, player, owner, None)
        if owner is None:
            return self._people.need(link.person)
        link.no_guest = True
        person = self._people.need(link.latest or link.person)
        if person.account == owner and (member := person.member(server, player)) and member.named:
            return person
        person = self._account(owner, server, player, link)
        if person.member(server, player) is None:
            first = self._people.need(link.person)
            if first.account is None and not self._flags(first, player)[0]:
                self.merge(first, person, ts)
            else:
                person.members.append(Member(server, player, previous=link.newest, current=False))
                link.newest = person.id
                held = self._people.need(link.latest or link.person).member(server, player)
                # An event that ended no other account's visit was an old one.
                if held is None or not (ts < (held.last_seen or 0) or (held.named and held.online)):
                    self.take_over(person, server, player)
        member = person.member(server, player)
        if member is not None and not member.named:
            member.named = True
            self._note(server, player, owner, person)
        return person

    def take_over(self, person: Person, server: str, player: str) -> None:
        """This person is the one who plays the character now."""
        link = self.links.need(character_key(server, player))
        if (latest := link.latest or link.person) != person.id:
            link.latest = None if person.id == link.person else person.id
            for holder in (self._people.need(latest), person):
                if (member := holder.member(server, player)) is not None:
                    member.current, member.online = holder is person, False
                self._game.revise(holder)

    def register(self, server: str, player: str) -> None:
        """A logged-in id is no guest. Whoever claimed it meant a device with the same id."""
        if (link := self.links.get(character_key(server, player))) is not None:
            if link.claimed and not link.no_guest:
                self._release(server, player, link)
            link.no_guest = True

    def claim(self, server: str, player: str, owner: str | None, guest_id: str, ts: int) -> None:
        """Make the guest part of the character's person, unless that might merge strangers."""
        person = self.resolve(server, player, owner, ts)
        link = self.links.need(character_key(server, player))
        guest_link = self.links.get(character_key(server, guest_id))
        guest = self._twin(guest_id) if guest_link is None else self._people.need(guest_link.person)
        link.no_guest = link.no_guest or not link.claimed
        claimed, no_guest = (False, False) if guest is None else self._flags(guest, guest_id)
        if guest is person:
            if guest_link is not None and guest_link.no_guest and link.claimed:
                self._refuse("cycle")
        elif claimed:
            self._refuse("claimed by another")
        elif no_guest or (guest and guest.account):
            self._refuse("no guest")
        elif len(person.members) + (len(guest.members) if guest else 1) > self._most:
            self._refuse("too many ids")
        else:
            self.register(server, player)
            person = self.resolve(server, player, owner, ts)
            guest_link = guest_link or self._meet(server, guest_id, None, person)
            if guest_link.person != person.id:
                self.merge(self._people.need(guest_link.person), person, ts)
            guest_link.claimed = True

    def merge(self, gone: Person, person: Person, ts: int) -> None:
        """`gone` has no account, and so is the first person of each of their characters."""
        game = self._game
        for processor in game.processors:
            processor.on_merge(person, gone, ts)
        for member in gone.members:
            link = self.links.need(character_key(member.server, member.player))
            if (same := person.member(member.server, member.player)) is None:
                person.members.append(member)
            else:
                others = [
                    each
                    for each in self.holders(same.server, same.player)[1:]
                    if each is not person
                ]
                self.relink(same.server, same.player, [person, *others])
                same.absorb(member)
            link.person = person.id
            self._note(member.server, member.player, "", person)
            # Whoever was merged into `gone` before was named after one of these characters too.
            self._note_former(member, person, undone=False)
        anchor = gone.members[0]
        game.remove(gone)
        game.emit(
            PersonRow(
                person=gone.id,
                server=anchor.server,
                player=anchor.player,
                merged_into=person.id,
                version=game.clock.step,
            )
        )
        game.revise(person)

    def holders(self, server: str, player: str) -> list[Person]:
        """All who have played a character, in the order that they came to it."""
        link = self.links.get(character_key(server, player))
        if link is None:
            return []
        later: list[Person] = []
        name = link.newest
        while name is not None:
            later.append(self._people.need(name))
            member = later[-1].member(server, player)
            name = member.previous if member else None
        return [self._people.need(link.person), *later[::-1]]

    def relink(self, server: str, player: str, holders: list[Person]) -> None:
        """From now on a character has only these people."""
        link = self.links.need(character_key(server, player))
        if link.person != holders[0].id:
            self._note(server, player, "", holders[0])
        link.person, link.newest = holders[0].id, None
        if link.latest not in [holder.id for holder in holders[1:]]:
            link.latest = None
        for holder in holders:
            if (member := holder.member(server, player)) is not None:
                member.previous = link.newest
                member.current = holder.id == (link.latest or link.person)
            link.newest = None if holder is holders[0] else holder.id
            self._game.revise(holder)

    def create(self, name: str, account: str | None = None) -> Person:
        if (person := self._people.get(name)) is None:
            self._people.put(name, person := Person(name, account))
        return person

    def _meet(self, server: str, player: str, owner: str | None, claimer: Person | None) -> Link:
        person = self._twin(player)
        if person is not None and len(person.members) >= self._most:
            self._refuse("too many ids")
            person = None
        if person is None or (owner is not None and person.account is not None):
            if owner is not None:
                person = self._account(owner, server, player, None)
            else:
                person = claimer or self.create(person_id(None, server, player))
        if self._share and player not in self.shared_ids.items:
            self.shared_ids.put(player, server)
        person.members.append(Member(server, player))
        self.links.put(character_key(server, player), link := Link(person.id))
        self._note(server, player, "", person)
        self._game.revise(person)
        return link

    def _twin(self, player: str) -> Person | None:
        """Whose this id is on another server, if that makes them one person."""
        if not self._share or (server := self.shared_ids.items.get(player)) is None:
            return None
        return self._people.need(self.links.need(character_key(server, player)).person)

    def _flags(self, person: Person, player: str) -> tuple[bool, bool]:
        """Whether this id of theirs is claimed, and whether it is no guest, on any server."""
        links = [
            self.links.need(character_key(member.server, player))
            for member in person.members
            if member.player == player
        ]
        return any(link.claimed for link in links), any(link.no_guest for link in links)

    def _account(self, account: str, server: str, player: str, link: Link | None) -> Person:
        """An account with endless characters is no one person, so each further one stands alone."""
        name = person_id(account)
        person = self._people.get(name)
        if person is not None and person.member(server, player) is not None:
            return person
        alone = person_id(account, server, player)
        if self._people.get(alone) is None:
            first = None if link is None or link.claimed else self._people.need(link.person)
            joining = len(first.members) if first and first.account is None else 1
            if person is None or len(person.members) + joining <= self._most:
                return self.create(name, account)
            self._refuse("too many ids")
        return self.create(alone, account)

    def _release(self, server: str, player: str, link: Link) -> None:
        claimer = self._people.need(link.person)
        link.claimed = False
        if (member := claimer.member(server, player)) is not None and member is not claimer.members[
            0
        ]:
            self._game.take_member(claimer, member)
            self._note_former(member, claimer, undone=True)
            person = self.create(person_id(None, server, player))
            person.members.append(member)
            self.relink(server, player, [person])

    def _note(self, server: str, player: str, owner: str, person: Person) -> None:
        self._game.emit(IdentityRow(server, player, owner, person.id, self._game.next_version()))

    def _note_former(self, member: Member, person: Person, undone: bool) -> None:
        game, server, player = self._game, member.server, member.player
        former = person_id(None, server, player)
        game.emit(FormerIdRow(person.id, former, server, player, game.next_version(), undone))

    def _refuse(self, reason: Refusal) -> None:
        game, counts = self._game, self._refusals.counts
        counts[reason] = counts.get(reason, 0) + 1
        game.emit(RefusedLinksRow(reason, counts[reason], game.now, game.next_version()))
