"""Settings of the group and mentoring analyses."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, Section

Seconds = Annotated[float, Meta(ge=0, le=3_600)]


class GroupSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    finish_seconds: Annotated[
        Seconds, doc("Members of one task finish within this time of the first of them")
    ] = 5
    wait_seconds: Annotated[
        Seconds, doc("How long a task with fewer members than `group_size` waits for the rest")
    ] = 30
    death_minutes: Annotated[
        float, Meta(ge=0, le=720), doc("A failure this long before a task's end is a death in it")
    ] = 5
    max_familiar_size: Annotated[
        int, Meta(ge=2, le=1_000), doc("A larger group has no familiarity, and adds to none")
    ] = 64
    memory_days: Annotated[
        int, Meta(ge=30, le=36_500), doc("How long two players are remembered to have met")
    ] = 365
    min_examples: Annotated[Count, doc("Outcomes that a regression learns before it predicts")] = 50


class MentoringSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
