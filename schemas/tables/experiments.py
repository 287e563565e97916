"""Experiments."""

from typing import Annotated

from schemas.fields import Time, Word, doc
from schemas.shard import ShardNumber
from schemas.table import Row, table


@table("experiments", key=("server", "id", "shard"))
class ExperimentRow(Row, kw_only=True):
    """Each version of a rule with a holdout, once it has enrolled someone."""

    server: Annotated[Word, doc("The world")]
    id: Annotated[Word, doc("The `experiment` of its alerts")]
    rule: Annotated[Word, doc("The rule's name")]
    started: Annotated[Time, doc("When this version took over, at its first alert")]
    holdout: Annotated[float, doc("The share that is meant to be held out")]
    window_days: Annotated[float, doc("How long after a person's first alert their outcome counts")]
    definition: Annotated[str, doc("The keys of the rule that differ from their defaults, as JSON")]
    version: int
    shard: ShardNumber = 0
