"""Anomaly scores."""

from typing import Annotated

from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("anomalies", key=("server", "player", "at"))
class AnomalyRow(Row, kw_only=True):
    """How far outside their peers a player was, after each session and during long ones."""

    server: Annotated[Word, doc("The world")]
    player: Annotated[str, doc("The character")]
    at: Annotated[Time, doc("The end of the play that was scored")]
    level: Annotated[int | None, doc("Their level")]
    score: Annotated[float, doc("The length of the vector of `deviations` above zero")]
    deviations: Annotated[
        dict[str, float], doc("Standard deviations above both everyone and their class, by sign")
    ]
    flagged: Annotated[bool, doc("The score has reached `anomalies.threshold`")]
    reason: Annotated[str | None, doc("What stands out, in plain words; NULL unless flagged")]
    version: int
