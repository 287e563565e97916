"""Settings of `playpulse replay`."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import NonNegative, Section


class ReplaySettings(Section, frozen=True):
    checkpoint_seconds: Annotated[
        NonNegative, doc("How often a replay saves the point that it can resume from")
    ] = 60
    processes: Annotated[
        Annotated[int, Meta(ge=1, le=256)] | None,
        doc(
            "How many processes read the logs, and then run the play stage. Unset, it is the "
            "number of cores that the command may use. It changes no result"
        ),
    ] = None
