"""Players."""

from typing import Annotated

import msgspec

from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("players", key=("server", "player"))
class PlayerRow(Row, kw_only=True):
    """Each character as of now."""

    server: Annotated[Word, doc("The world")]
    player: Annotated[str, doc("The character")]
    account: Annotated[str | None, doc("Their account")]
    name: Annotated[str | None, doc("Their display name")]
    class_: Annotated[Word | None, doc("Their class")] = msgspec.field(name="class")
    guild: Annotated[str | None, doc("Their guild")]
    level: Annotated[int | None, doc("Their highest level")]
    tags: Annotated[dict[str, str], doc("The newest value of each tag")]
    created: Annotated[Time | None, doc("When they joined the game, if the log says")]
    first_seen: Annotated[Time | None, doc("The start of their first activity in the log")]
    last_seen: Annotated[Time | None, doc("The end of their newest activity")]
    online: Annotated[bool, doc("Whether their newest session is open")]
    sessions: Annotated[int, doc("Sessions so far")]
    seconds: Annotated[float, doc("Play time so far")]
    purchases: Annotated[int, doc("Purchases, refunds aside")]
    spend: Annotated[float, doc("Purchases less refunds, in `money.currency`")]
    unconverted_spend: Annotated[dict[str, float], doc("The same in currencies with no rate")]
    risk: Annotated[float | None, doc("Their newest churn risk")]
    risk_at: Annotated[Time | None, doc("When it was scored")]
    reasons: Annotated[tuple[str, ...], doc("Its reasons")]
    active_elsewhere: Annotated[
        tuple[str, ...], doc("The account's other characters that were still active then")
    ]
    flow: Annotated[Word | None, doc("Their flow state")]
    version: int
