"""Telling a misspelt filter from one that matches nobody. Both would give zeros."""

from collections.abc import Collection
from difflib import get_close_matches

from schemas.errors import SettingsError
from sinks.store import Store

LISTED = 20
MOST_VALUES = 1_000

# A character keeps only a tag's newest value, but its table is the quickest to ask.
_TAGGED = ("players_data", "sessions_data", "events_data")


def nearest(name: str, known: Collection[str]) -> str | None:
    """
    >>> nearest("Platfrom", ["build", "platform"]), nearest("iso", ["iOS"])
    ('platform', 'iOS')
    """
    name, by_lower = name.lower()[:80], {each.lower(): each for each in known}
    close = get_close_matches(name, by_lower, 1)
    return by_lower[close[0]] if close else None


def suggestion(name: str, known: Collection[str]) -> str:
    """
    >>> suggestion("tags", ["server", "tag"]), suggestion("class", ["server", "tag"])
    ('did you mean tag?', 'give one of server, tag')
    """
    if close := nearest(name, known):
        return f"did you mean {close}?"
    listed = ", ".join(list(known)[:LISTED]) + ", ..." * (len(known) > LISTED)
    return f"give one of {listed}" if known else "there are none"


def check_tag(store: Store, name: str, value: str = "") -> None:
    """Refuse a name that no event has had, and a value that looks like a slip for another."""
    params = {"name": name, "value": value}
    has_value = "tags[%(name)s] = %(value)s"

    def seen(test: str, tables: tuple[str, ...] = _TAGGED) -> bool:
        queries = (f"SELECT 1 FROM {table} WHERE {test} LIMIT 1" for table in tables)
        return any(store.query(sql, params).rows for sql in queries)

    def commonest(expression: str) -> list[str]:
        sql = f"""
            SELECT {expression} AS word FROM players_data WHERE word != ''
            GROUP BY word ORDER BY count() DESC, word LIMIT {MOST_VALUES}
        """
        return [word for (word,) in store.query(sql, params).rows]

    if value and seen(has_value, _TAGGED[:1]):
        return
    if not seen("has(tags.keys, %(name)s)"):
        if not store.query("SELECT 1 FROM players_data LIMIT 1").rows:
            return
        names = commonest("arrayJoin(tags.keys)")
        raise SettingsError(f"the log has no tag {name!r:.80}; {suggestion(name, names)}")
    meant = _may_be_a_slip(value) and _slip_for(value, commonest("tags[%(name)s]"))
    if meant and not seen(has_value):
        raise SettingsError(
            f"the tag {name!r:.80} has never been {value!r:.80}; did you mean {meant}?"
        )


def check_server(server: str | None, servers: Collection[str]) -> None:
    if server and _may_be_a_slip(server) and (meant := _slip_for(server, servers)):
        raise SettingsError(f"the log has no server {server!r:.80}; did you mean {meant}?")


def check_class(store: Store, name: str | None) -> None:
    if name and _may_be_a_slip(name):
        sql = f"""
            SELECT DISTINCT class FROM players_data WHERE class != ''
            ORDER BY class = %(name)s DESC, class LIMIT {MOST_VALUES}
        """
        known = [each for (each,) in store.query(sql, {"name": name}).rows]
        if meant := _slip_for(name, known):
            raise SettingsError(f"the log has no class {name!r:.80}; did you mean {meant}?")


def _may_be_a_slip(value: str) -> bool:
    """Build 1.2 is much like 1.1, and may only be still to come."""
    return bool(value) and not any(map(str.isdigit, value))


def _slip_for(value: str, known: Collection[str]) -> str | None:
    slips = (each for each in known if _is_one_slip(value.lower(), each.lower()))
    return None if value in known else next(slips, None)


def _is_one_slip(typed: str, meant: str) -> bool:
    """Real values are often alike too, so short ones and those that end differently pass.

    >>> [_is_one_slip(*pair.split()) for pair in ("iso ios", "wizzard wizard", "wundows windows")]
    [True, True, True]
    >>> [_is_one_slip(*pair.split()) for pair in ("aus usa", "iran iraq", "shard-a shard-b")]
    [False, False, False]
    """
    one, other = typed, meant
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    swapped = one[:2] == other[1::-1] and one[2:] == other[2:] and len(meant) > 2
    changed = one[1:] == other[1:] != ""
    edited = changed or one[1:] == other or one == other[1:]
    return one == other or swapped or (edited and len(meant) > 4)
