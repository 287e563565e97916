"""What became of alerts outside the engine. These rows depend on the wall clock."""

from typing import Annotated, Literal

from schemas.fields import Time, Word, doc
from schemas.table import Row, table

Hindrance = Literal["expired", "paused"]
Status = Literal["retrying", "expired", "paused", "failed", "delivered"]


@table("withheld_alerts", key=("alert",))
class WithheldAlert(Row):
    """Raised alerts that a worker did not publish, and held-out ones that it would not have."""

    alert: Annotated[str, doc("The alert's id")]
    at: Annotated[Time, doc("When it was withheld, by the wall clock")]
    reason: Annotated[Hindrance, doc("`expired` in a backlog, or `paused` by the kill switch")]
    version: int = 0


@table("deliveries", key=("alert", "endpoint"))
class Delivery(Row):
    """Each published alert at each webhook endpoint that takes it."""

    alert: Annotated[str, doc("The alert's id")]
    endpoint: Annotated[Word, doc("The endpoint's name in the settings")]
    status: Annotated[
        Status,
        doc(
            "`delivered`; `retrying`; `failed` for good, as a dead letter; or given up since "
            "the alert had `expired`, or alerts were `paused`"
        ),
    ]
    attempts: Annotated[int, doc("Requests made, since a worker last took it up")]
    at: Annotated[Time, doc("When it reached this status, by the wall clock")]
    error: Annotated[str | None, doc("Why the last unsuccessful request failed")]
    version: int
