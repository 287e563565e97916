"""The event: what a game reports, and the row that is stored for it."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from schemas.fields import Time, doc
from schemas.table import Row, table

MAX_TEXT = 1_024
MAX_ENTRIES = 256

_FEW_VALUES = {"column": "LowCardinality(String)"}
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
Label = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT, extra=_FEW_VALUES)]
# The bounds keep out NaN and infinity, and leave room to sum and square.
Number = Annotated[float, Meta(ge=-1e18, le=1e18)]
Level = Annotated[int, Meta(ge=0, le=1_000_000_000)]
Answer = Annotated[int, Meta(ge=1, le=4)]
Score = Annotated[float, Meta(ge=1, le=5)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Size = Annotated[int, Meta(ge=0, le=1_000_000)]
_ENTRIES = Meta(max_length=MAX_ENTRIES)

EventType = Literal[
    "task",
    "presence",
    "login",
    "logout",
    "snapshot",
    "install",
    "purchase",
    "offer",
    "error",
    "survey",
    "cancel",
    "other",
    "erase",
]


@table("events", key=("server", "ts", "version"), partition_by="toYYYYMM(ts)")
class Event(Row):
    """Every accepted event. An `erase` is stored without its player."""

    ts: Annotated[
        Time,
        doc("When it happened or finished: RFC 3339, or epoch seconds, ms, µs or ns"),
    ]
    player: Annotated[Name, doc("The character. An integer is taken as its digits")]
    type: Annotated[
        EventType,
        doc(
            "`task`, `presence` (online, no task), `login` and `logout` are activity. A `snapshot` "
            "is an outside reading of `level` and `xp_total`, and is activity only if one rose. "
            "No other is. An `install` makes a new player"
        ),
    ] = "task"
    event: Annotated[Label | None, doc("The game's own name for what happened")] = None
    id: Annotated[Name | None, doc("Unique per event, so that repeats can be dropped")] = None
    server: Annotated[Label, doc("The world whose players can meet each other")] = "main"
    start: Annotated[Time | None, doc("When this activity began; spelled like `ts`")] = None
    duration: Annotated[Seconds | None, doc("Its length in seconds, instead of `start`")] = None
    account: Annotated[Name | None, doc("The account that owns the character")] = None
    guest_id: Annotated[
        Name | None, doc("The id that this player had before logging in, such as a device's")
    ] = None
    registered: Annotated[
        bool | None, doc("True if `player` is a logged-in id, which is never anyone's `guest_id`")
    ] = None
    name: Annotated[Name | None, doc("The character's display name")] = None
    class_: Annotated[Label | None, doc("The character's class")] = msgspec.field(
        default=None, name="class"
    )
    guild: Annotated[Name | None, doc("The character's guild")] = None
    zone: Annotated[Label | None, doc("Where it happened")] = None
    created: Annotated[Time | None, doc("When the player first joined the game")] = None
    level: Annotated[Level | None, doc("The true level at which the activity was done")] = None
    season: Annotated[
        Label | None,
        doc("The period in which levels count, such as a wipe. It holds until another is named"),
    ] = None
    kind: Annotated[
        Label | None,
        doc("The sort of task: `kill`, `quest`, `craft`, `pvp`, `match`, or the game's own word"),
    ] = None
    task: Annotated[Name | None, doc("Which task")] = None
    outcome: Annotated[
        Literal["success", "failure", "draw"] | None,
        doc("A death or a loss is a `failure`. A `draw` counts as neither"),
    ] = None
    xp: Annotated[Number | None, doc("Points gained")] = None
    xp_total: Annotated[Number | None, doc("Snapshot: all points so far")] = None
    challenge: Annotated[Number | None, doc("The task's difficulty, on the level scale")] = None
    tier: Annotated[Label | None, doc("The task's tier")] = None
    group: Annotated[Name | None, doc("The party or team")] = None
    group_size: Annotated[Size | None, doc("How many are in it")] = None
    role: Annotated[
        Literal["mentor", "apprentice"] | None, doc("The player's side of a mentoring pair")
    ] = None
    partner: Annotated[Name | None, doc("The player on the other side")] = None
    partner_class: Annotated[Label | None, doc("The partner's class")] = None
    partner_level: Annotated[Level | None, doc("The partner's level")] = None
    amount: Annotated[Number | None, doc("Purchase: the price, negative for a refund")] = None
    currency: Annotated[Label | None, doc("Purchase: its currency, else `money.currency`")] = None
    local_amount: Annotated[
        Number | None, doc("Purchase: what the player was charged, if `amount` was converted")
    ] = None
    local_currency: Annotated[Label | None, doc("Purchase: the currency of `local_amount`")] = None
    item: Annotated[Name | None, doc("Purchase: what was bought")] = None
    transaction_id: Annotated[
        Name | None, doc("Purchase: its id, so that it counts once however late it is repeated")
    ] = None
    alert: Annotated[Name | None, doc("Offer: the id of the alert that the game acted on")] = None
    fun: Annotated[Answer | None, doc("Survey: 1 to 4, where 4 is most fun")] = None
    quit: Annotated[Answer | None, doc("Survey: 1 to 4, where 1 is quitting very soon")] = None
    motivations: Annotated[
        Annotated[dict[Name, Score], _ENTRIES] | None, doc("Survey: items scored 1 to 5")
    ] = None
    tags: Annotated[
        Annotated[dict[Name, Text], _ENTRIES] | None,
        doc("Strings to filter by: `build`, `platform`, `country`, ..."),
    ] = None
    counts: Annotated[
        Annotated[dict[Name, Number], _ENTRIES] | None,
        doc("Numbers that the game adds up for this activity, such as `deaths`"),
    ] = None

    received: Annotated[Time, doc("When Kafka appended it; in a file, its own time")] = 0
    active: Annotated[bool, doc("Whether it counts as activity")] = True
    late: Annotated[bool, doc("Activity from well before the player's newest session")] = False
    adjusted: Annotated[
        Literal["cut", "start_dropped", "misreading", "reset"] | None,
        doc("How else it was [reinterpreted](../methods/time.md#reinterpreted-events)"),
    ] = None
    revenue: Annotated[
        float | None, doc("A purchase's amount in the reporting currency, if it has a rate")
    ] = None
    owner: Annotated[
        str | None, doc("The account that it belongs to: its own, else the character's latest")
    ] = None
    version: int = 0


SET_BY_ENGINE = ("received", "active", "late", "adjusted", "revenue", "owner", "version")
TIME_FIELDS = ("ts", "start", "created")
COMMON_KEYS = ("event", "season", "transaction_id", "local_currency")
"""Games use these keys for other things too, so a value that is no name is ignored."""
