"""Churn scores."""

from typing import Annotated, Literal

from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("churn_scores", key=("server", "player", "at"))
class ChurnScore(Row):
    """Each churn score, as it was given."""

    server: Annotated[Word, doc("The world")]
    player: Annotated[str, doc("The character")]
    at: Annotated[Time, doc("When it was scored")]
    trigger: Annotated[Literal["session_end", "absence"], doc("What prompted it")]
    risk: Annotated[float | None, doc("The chance of no activity within the horizon")]
    reasons: Annotated[tuple[str, ...], doc("Up to three, in plain words, the weightiest first")]
    horizon_days: Annotated[int, doc("The horizon that it was scored for")]
    absent_days: Annotated[float, doc("Days since their last activity")]
    version: int
