"""Settings of flow states, and of the fun and quit models."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Section


class FlowSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True


class EnjoymentSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
