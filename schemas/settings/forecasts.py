"""Settings of next-level forecasts, the level curve and difficulty walls."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Section


class ForecastSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True


class WallSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
