"""Settings of flow states, and of the fun and quit models."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, Positive, Section


class FlowSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    tasks: Annotated[
        int,
        Meta(ge=2, le=100_000),
        doc("A state needs this many tasks of evidence, and about as many count as recent"),
    ] = 20
    peer_tasks: Annotated[
        int, Meta(ge=1, le=10_000), doc("Nobody is compared with a level that has fewer tasks")
    ] = 100
    deviations: Annotated[
        Positive, doc("A recent mean gap this many deviations from the peers' is out of flow")
    ] = 1
    failure_odds: Annotated[
        float, Meta(gt=1, le=1e6), doc("Failing at this many times the peers' odds is anxiety")
    ] = 3
    margin: Annotated[
        float,
        Meta(ge=0, lt=1),
        doc("To change a state, the evidence must pass its limit by this share of the limit"),
    ] = 0.2


class EnjoymentSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    min_answers: Annotated[Count, doc("A model predicts once it has learnt this many answers")] = 30
