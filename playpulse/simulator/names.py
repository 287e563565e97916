"""Invented names of servers, zones, guilds, characters and tasks."""

from random import Random


def _words(text: str) -> list[str]:
    return text.split()


_SERVERS = _words("ashfall brightmere coldharbor duskwood emberreach frostmarch")
_HEADS = _words("Ael Bry Cael Dor Esh Fen Gal Hro Isk Jor Kae Lum Myr Nim Orr Pyr Quel Ryn Syl Tha")
_MIDDLES = ["", *_words("a e i o u ar en il or ath ev um yr")]
_TAILS = _words("dor wyn ric mir thas ne ra lis gar dil vok sha bel nox rin dra mund zar")
_BANDS = _words("Wardens Blades Lanterns Pilgrims Ravens Company Oath Circle Banner Vigil")
_EPITHETS = _words(
    "amber ashen bitter black bog briar cinder cave crag dread dune dusk elder ember feral frost "
    "gilded gloom grave hollow iron ivory marsh mist moon moss pale rime rust salt shadow storm "
    "sunken thorn tide wild"
)
_SUBJECTS = {
    "kill": _words("wolf cobra ghoul spider boar drake bandit wisp golem harpy troll beetle"),
    "quest": _words("letter relic escort bounty rescue heirloom patrol omen debt"),
    "dungeon": _words("crypt vault warren spire"),
    "pvp": _words("arena skirmish duel"),
    "craft": _words("blade cloak potion ring"),
    "gather": _words("ore herb timber"),
    "raid": _words("wyrm titan queen"),
}
ZONES = _words(
    "landing greenvale old_quarry fenwater amber_dunes pinehold salt_coast barrows red_canyon "
    "mistwood high_pass sunken_city ash_plain glacier storm_peak the_rift"
)


def server_name(index: int) -> str:
    """
    >>> server_name(0), server_name(6)
    ('ashfall', 'ashfall-2')
    """
    lap, place = divmod(index, len(_SERVERS))
    return f"{_SERVERS[place]}-{lap + 1}" if lap else _SERVERS[place]


def character_name(rng: Random) -> str:
    return rng.choice(_HEADS) + rng.choice(_MIDDLES) + rng.choice(_TAILS)


def guild_names(rng: Random, count: int) -> list[str]:
    """Up to `count` distinct names."""
    names = [f"{epithet.title()} {band}" for epithet in _EPITHETS for band in _BANDS]
    return rng.sample(names, min(count, len(names)))


def task_names(rng: Random, kind: str, count: int) -> list[str]:
    names = [f"{epithet}_{subject}" for epithet in _EPITHETS for subject in _SUBJECTS[kind]]
    return rng.sample(names, count)
