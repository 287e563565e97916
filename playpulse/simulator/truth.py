"""What really happened, for checking analyses against. Times are milliseconds since 1970."""

from datetime import date
from typing import Literal

from msgspec import Struct

Reason = Literal["frustration", "boredom", "friends_left", "faded", "wall", "unexplained"]
"""What the log shows before they leave.

`frustration`: many failures in recent sessions. `boredom`: sessions of tasks far below their level.
`friends_left`: members of their party left. `faded`: fewer and shorter sessions. `wall`: failures
at a wall, the last of which ends their play. `unexplained`: nothing, except that beginners and
those without a party go more often.
"""
Departure = Literal["moved", "server_closed"]
"""Nothing in the log foretells these. One who `moved` plays on as another character."""
FlowState = Literal["flow", "anxiety", "boredom"]
BotSort = Literal["farmer", "gatherer", "leveller", "speeder", "exploiter"]
Mood = Literal["matched", "too_hard", "too_easy", "failing"]
"""The tasks that a player seeks, though a group plays at its members' average level.

`matched` is near their level, `too_hard` 2.5 to 5 levels above it, and `too_easy` 3 to 6 below.
One who is `failing` is five times as likely to fail. All but `matched` last two to five sessions.
A mentor's easy tasks and the failures at a wall change no mood.
"""


class TrueGroupTask(Struct, gc=False):
    """`end` is the first finish, or the last death of a wipe. `members` includes the `dead`."""

    server: str
    task: str
    end: int
    members: tuple[str, ...]
    dead: tuple[str, ...]
    group: str


class TruePlayer(Struct):
    """`left` is the last activity of one who never returns, and `level` the last one played.

    A guest who logged in is listed once, under the later id.
    """

    server: str
    player: str
    account: str | None
    veteran: bool
    level: int
    left: int | None = None
    reason: Reason | Departure | None = None


class TrueCharacter(Struct, frozen=True):
    """An id in the log. A `guest` is a device's."""

    server: str
    player: str
    guest: bool


class TruePerson(Struct):
    """Days are in UTC. `spend` is by currency, less refunds. `left` is as for a player.

    `created` is the earliest of their ids', and `first_day` is its date. `characters` are in the
    order of first use. A guest who never logged in has no `account`, and one who installed and
    never played has no `first_seen`. `reason` is why their last character left, once all have.
    """

    account: str | None
    created: int
    first_day: date
    first_seen: int | None
    last_seen: int | None
    first_tags: dict[str, str]
    characters: list[TrueCharacter] = []
    active_days: list[date] = []
    spend: dict[str, float] = {}
    left: int | None = None
    reason: Reason | Departure | None = None


class TrueFlow(Struct):
    """A spell of whole sessions, from the first one's login to the last one's last activity."""

    server: str
    player: str
    state: FlowState
    cause: Mood
    start: int
    end: int


class TrueBot(Struct):
    server: str
    player: str
    sort: BotSort


class TrueStage(Struct):
    """All attempts at a stage of the casual game, in one season and on one build."""

    season: str
    stage: int
    build: str
    attempts: int = 0
    successes: int = 0


class Truth(Struct):
    """`xp_table` gives, for each level, the XP that leads out of it. Spare XP carries over.

    The spells in `flow` cover all play. Bots are only in `bots`, once they have logged in.
    """

    walls: list[int]
    xp_table: dict[int, int]
    players: list[TruePlayer] = []
    flow: list[TrueFlow] = []
    group_tasks: list[TrueGroupTask] = []
    bots: list[TrueBot] = []
    people: list[TruePerson] = []
    stages: dict[str, TrueStage] = {}
