"""Ties between characters: who knows whom, and parties that last."""

from itertools import permutations
from statistics import median

from playpulse.simulator.character import Character, Party

_COMPANIONS_REMEMBERED = 40
_WIDEST_DRIFT = 4


def familiarity(members: list[Character]) -> float:
    """The share of the others that the average member remembers."""
    known = sum(other.id in who.companions for who, other in permutations(members, 2))
    return known / (len(members) * (len(members) - 1))


def acquaint(members: list[Character]) -> None:
    for who, other in permutations(members, 2):
        who.companions.pop(other.id, None)
        who.companions[other.id] = None
        if len(who.companions) > _COMPANIONS_REMEMBERED:
            del who.companions[next(iter(who.companions))]


def found_party(id: str, members: list[Character]) -> None:
    party = Party(id, members)
    for who in members:
        who.party = party
        who.guild = members[0].guild or who.guild
    acquaint(members)


def has_drifted(who: Character) -> bool:
    """Whether their level is too far from their party's to go on playing with it."""
    if who.party is None:
        return False
    return abs(who.level - median(other.level for other in who.party.members)) > _WIDEST_DRIFT


def leave_party(who: Character) -> None:
    """Friends miss one who leaves the game. A party of one dissolves."""
    if (party := who.party) is None:
        return
    who.party = None
    party.members.remove(who)
    for friend in party.members:
        if who.leaving:
            friend.loneliness += 1 / len(party.members)
        if len(party.members) == 1:
            friend.party = None
