"""SQL for whose a row is, as the people stage decided, and for who is gone."""

from playpulse.reports.game import moment

SOMEONE = "if(person = '', toJSONString((server, player)), person)"
"""For counting. Play that the people stage has yet to hear of counts as its character's."""

STORED_PEOPLE = "(SELECT * FROM people_data FINAL WHERE merged_into IS NULL)"
"""Quicker than `people`, but `last_seen` stays at the start of a session until that closes."""


def with_person(rows: str) -> str:
    """Adds `person` to a SELECT of events or summaries that gives `server`, `player`, `owner`."""
    return f"""
        SELECT * FROM (SELECT * REPLACE (ifNull(owner, '') AS owner) FROM ({rows})) AS owned
        LEFT JOIN identities USING (server, player, owner)
    """


def with_present_person(alerts: str) -> str:
    """Adds `person`, as now known, to a SELECT of alerts that gives `server`, `player`, `account`.

    An alert to a guest id names its person's account, though the guest's own events never did.
    """
    return f"""
        SELECT * EXCEPT (owner, named, first), if(named = '', first, named) AS person
        FROM (SELECT *, ifNull(account, '') AS owner FROM ({alerts})) AS alerted
        LEFT JOIN (SELECT server, player, owner, person AS named FROM identities) AS by_account
            USING (server, player, owner)
        LEFT JOIN (SELECT server, player, person AS first FROM identities WHERE owner = '')
            AS by_character USING (server, player)
    """


def with_first_tags(rows: str) -> str:
    """Adds `first_tags` to a SELECT that gives `person`."""
    return f"""
        SELECT * FROM ({rows}) AS untagged
        LEFT JOIN (SELECT person, first_tags FROM {STORED_PEOPLE}) AS firsts USING person
    """


def has_tag(at: int, tags: str = "tags", person: str | None = None) -> str:
    """Whether a row has the parameter `tag{at}` at `value{at}`, or lacks it and their first did.

    Without a column for the `person`, it is whoever played the row's character last.
    """
    name, value = f"%(tag{at})s", f"%(value{at})s"
    chosen = f"(SELECT person FROM {STORED_PEOPLE} WHERE first_tags[{name}] = {value})"
    characters = f"(SELECT server, player FROM player_risks WHERE person IN {chosen})"
    at_first = f"{person} IN {chosen}" if person else f"(server, player) IN {characters}"
    return f"if(mapContains({tags}, {name}), {tags}[{name}] = {value}, {at_first})"


CANCELS = f"""
    SELECT server, assumeNotNull(s.player) AS player, ifNull(s.owner, '') AS owner, ts
    FROM summaries_data AS s PREWHERE kind = 'cancel' AND ts > {moment("absent_since")}
"""
"""Whoever cancelled earlier has either played since, or been away for the horizon."""
GONE = f"""last_seen <= {moment("absent_since")} OR cancelled >= last_seen
    OR ifNull(risk = 1 AND risk_at >= last_seen, false)"""
"""Of a row of `people`, with the time at which they last `cancelled`."""

STANDINGS = f"""
    SELECT * EXCEPT cancelled, {GONE} AS gone
    FROM people
    LEFT JOIN (
        SELECT person, max(ts) AS cancelled FROM ({with_person(CANCELS)}) GROUP BY person
    ) AS cancels USING person
    WHERE last_seen IS NOT NULL
"""
"""All who have played. A cancellation also shows as a risk of exactly 1, which never expires."""
