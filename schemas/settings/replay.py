"""Settings of `playpulse replay`."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import NonNegative, Section


class ReplaySettings(Section, frozen=True):
    checkpoint_seconds: Annotated[
        NonNegative, doc("How often a replay saves the point that it can resume from")
    ] = 60
