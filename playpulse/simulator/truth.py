"""What really happened, for checking analyses against. Times are milliseconds since 1970."""

from typing import Literal

from msgspec import Struct

Reason = Literal["frustration", "boredom", "friends_left", "faded", "wall", "unexplained"]
FlowState = Literal["flow", "anxiety", "boredom"]
BotSort = Literal["farmer", "gatherer", "leveller", "speeder", "exploiter"]
Mood = Literal["matched", "too_hard", "too_easy", "failing"]


class TrueGroupTask(Struct, gc=False):
    """`end` is the first finish, or the last death of a wipe. `members` includes the `dead`."""

    server: str
    task: str
    end: int
    members: tuple[str, ...]
    dead: tuple[str, ...]
    group: str


class TruePlayer(Struct):
    """`left` is the last activity of one who never returns, and `level` the last one played."""

    server: str
    player: str
    account: str
    veteran: bool
    level: int
    left: int | None = None
    reason: Reason | None = None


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


class Truth(Struct):
    """`xp_table` gives, for each level, the XP that leads out of it."""

    walls: list[int]
    xp_table: dict[int, int]
    players: list[TruePlayer] = []
    flow: list[TrueFlow] = []
    group_tasks: list[TrueGroupTask] = []
    bots: list[TrueBot] = []
