"""Settings of the group and mentoring analyses."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Section


class GroupSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True


class MentoringSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
