"""Who could join a group, ranked by what the group is then predicted to achieve."""

from collections import Counter
from statistics import fmean
from typing import Annotated

import msgspec

from playpulse.reports.availability import OTHERS, Obstacle, bind_others, gone_among
from playpulse.reports.characters import COLUMNS, Character, mentions
from playpulse.reports.game import Game
from playpulse.reports.group_model import GroupModel, Outcome, Prediction, group_settings
from processors.play.groups.indices import RECENT_DAYS
from schemas.fields import doc
from sinks.store import Store

NEAREST = 200
COMPANIONS = 100
"""Only so many of the nearest in level, and of the members' companions, are tried in a group."""
NEAR_LEVELS = 3
NEAR_SHARE = 0.1
"""A candidate is within this share of the members' levels, if that is more than NEAR_LEVELS."""
SHOWN = 8


class Candidate(msgspec.Struct, kw_only=True):
    server: str
    player: str
    name: str | None
    class_: str | None = msgspec.field(name="class")
    level: int | None
    knows: Annotated[int, doc("How many of the members they have done a task with")]
    obstacle: Annotated[Obstacle | None, doc("Why only a search finds them")]
    predicted: Annotated[float | None, doc("The whole group's outcome with them in it")] = None
    gain: Annotated[
        float | None, doc("That, less its outcome without them; null for one member")
    ] = None
    member_gain: Annotated[
        float | None, doc("The change for each member; null too while `serving` is `baseline`")
    ] = None
    low: Annotated[float | None, doc("The lower end of the 80% interval of `predicted`")] = None
    high: float | None = None
    serving: Annotated[
        str | None, doc("`model`, or `baseline` if `predicted` is only the mean")
    ] = None


class Ranking(msgspec.Struct):
    outcome: Outcome
    size: Annotated[int, doc("Of the group, with a candidate in it")]
    lacking: Annotated[str | None, doc("Why the outcome has no prediction")]
    tried: Annotated[int, doc("How many players were compared")]
    candidates: Annotated[list[Candidate], doc("The best first, even if none would help")]

    @property
    def recommended(self) -> list[Candidate]:
        """Those with a prediction, unless it is that the members would do worse."""
        predicted = [each for each in self.candidates if each.predicted is not None]
        return [each for each in predicted if each.member_gain is None or each.member_gain > 0]


def rank_candidates(
    store: Store,
    game: Game,
    server: str,
    members: list[Character],
    outcome: Outcome,
    task: str | None = None,
    text: str = "",
) -> Ranking:
    """By the prediction, then the members known, then nearness in level, then the last visit."""
    settings = group_settings(store, server)
    pairs = _pairs(store, game, server, members, settings.memory_days)
    ids = {member.player for member in members}
    within = [tasks for (one, other), tasks in pairs.items() if other in ids and one < other]
    knows, shared = Counter[str](), Counter[str]()
    for (_, other), tasks in sorted(pairs.items()):
        if other not in ids:
            knows[other] += 1
            shared[other] += tasks
    closest = sorted(knows, key=lambda other: (-knows[other], -shared[other]))[:COMPANIONS]
    others = _others(store, game, server, members, closest, text.strip())
    model = GroupModel(store, server, settings, [*members, *(who for who, _ in others)], task)

    def predict(group: list[Character], met: int = 0, tasks: int = 0) -> Prediction | None:
        if len(group) < 2:
            return None
        inputs = model.describe(group, len(within) + met, sum(within) + tasks)
        return model.predict(group, inputs).get(outcome)

    without, size, candidates = predict(members), len(members) + 1, []
    for who, obstacle in others:
        each = Candidate(
            server=server,
            player=who.player,
            name=who.name,
            class_=who.class_,
            level=who.level,
            knows=knows[who.player],
            obstacle=obstacle,
        )
        if joined := predict([*members, who], each.knows, shared[who.player]):
            each.predicted, each.low, each.high = joined.predicted, joined.low, joined.high
            each.serving = joined.serving
            if without:
                each.gain = joined.predicted - without.predicted
                each.member_gain = _member_gain(outcome, without, joined, size)
        candidates.append(each)
    candidates.sort(key=lambda each: (-(each.predicted or 0), -each.knows))
    if text.strip():
        candidates.sort(key=lambda each: text.strip() not in (each.player, each.name))
    unpredicted = members and candidates and candidates[0].predicted is None
    lacking = model.why_not(outcome) if unpredicted else None
    return Ranking(outcome, size, lacking, len(candidates), candidates[:SHOWN])


def _member_gain(
    outcome: Outcome, without: Prediction, joined: Prediction, size: int
) -> float | None:
    """A newcomer's own XP nearly always raises the group's total, even if the others earn less."""
    if joined.serving != "model":
        return None
    if outcome == "success":
        return joined.predicted - without.predicted
    return joined.predicted / size - without.predicted / (size - 1)


def _others(
    store: Store, game: Game, server: str, members: list[Character], closest: list[str], text: str
) -> list[tuple[Character, Obstacle | None]]:
    """A search finds anybody, since whoever asks for a player by name means that one.

    Otherwise their levels must be near. A veteran would raise a mean by their own pace alone.
    """
    levels = [member.level for member in members if member.level is not None]
    far = "false"
    if levels:
        reach = max(NEAR_LEVELS, int(NEAR_SHARE * fmean(levels)))
        far = f"level NOT BETWEEN {min(levels) - reach:d} AND {max(levels) + reach:d}"
    order = f"{'abs(level - %(level)s), ' if levels else ''}last_seen DESC, player"
    exact = "player = %(text)s OR ifNull(name = %(text)s, false)"
    rows = store.query(
        f"""
        SELECT * FROM (
            SELECT {COLUMNS}, ifNull(obstacle, if({far}, 'level', NULL)) AS why
            FROM ({OTHERS})
            WHERE {mentions("player", "name") if text else "why IS NULL"}
            ORDER BY ({exact}) DESC, has(%(closest)s, player) DESC, {order}
            LIMIT {NEAREST + len(closest)}
        ) ORDER BY {order}
        """,
        bind_others(game, server, members)
        | {"level": fmean(levels or [0]), "closest": closest, "text": text},
    ).dicts()
    gone = gone_among(store, game, [row["person"] for row in rows])
    return [
        (msgspec.convert(row, Character, strict=False), "gone" if is_gone else row["why"])
        for row in rows
        if not (is_gone := row["person"] in gone) or text
    ]


def _pairs(
    store: Store, game: Game, server: str, members: list[Character], memory_days: int
) -> dict[tuple[str, str], int]:
    """The recent tasks of each member with each player whom they are remembered to have met."""
    if not members:
        return {}
    rows = store.query(
        f"""
        SELECT member, companion, countIf(day > {game.today - RECENT_DAYS})
        FROM (
            SELECT members, day, familiarity1 FROM group_tasks_data
            PREWHERE server = %(server)s AND hasAny(members, %(members)s)
            ORDER BY version DESC LIMIT 1 BY id
        )
        ARRAY JOIN if(familiarity1 IS NULL, [], arrayIntersect(members, %(members)s)) AS member
        ARRAY JOIN members AS companion
        WHERE member != companion GROUP BY member, companion
        HAVING max(day) >= {game.today - memory_days}
        """,
        {"server": server, "members": [member.player for member in members]},
    ).rows
    return {(member, companion): tasks for member, companion, tasks in rows}
