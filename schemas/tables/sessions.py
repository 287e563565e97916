"""Sessions."""

from typing import Annotated

from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("sessions", key=("server", "player", "start"))
class SessionRow(Row):
    """Each stretch of play with no long pause in it."""

    server: Annotated[Word, doc("The world")]
    player: Annotated[str, doc("The character")]
    start: Annotated[Time, doc("When its first activity began")]
    end: Annotated[Time, doc("When its newest activity ended")]
    seconds: Annotated[float, doc("End less start")]
    tasks: Annotated[int, doc("Tasks, failures included")]
    xp: Annotated[float, doc("Points gained")]
    successes: Annotated[int, doc("Tasks that succeeded")]
    failures: Annotated[int, doc("Tasks that failed")]
    counts: Annotated[dict[str, float], doc("The events' `counts`, summed")]
    tags: Annotated[dict[str, str], doc("The player's tags at its last event")]
    open: Annotated[bool, doc("The clock has not yet passed its end plus the idle limit")]
    version: int
