"""Settings of the churn model."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Section


class ChurnSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    horizon_days: Annotated[
        int, Meta(ge=1, le=365), doc("A player who stays away this long has churned")
    ] = 30
