"""Settings of the churn model."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, Positive, Section


class ChurnSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    horizon_days: Annotated[
        int, Meta(ge=1, le=365), doc("A player who stays away this long has churned")
    ] = 30
    min_examples: Annotated[
        Count, doc("Risk is NULL until a server has seen this many returns, and as many days away")
    ] = 50
    drift_threshold: Annotated[
        Positive,
        doc("The drift alert's limit on surprise, in standard deviations summed over days"),
    ] = 8
