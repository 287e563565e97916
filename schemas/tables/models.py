"""The models' parameters, from which what-if questions are answered."""

from typing import Annotated

from schemas.fields import Time, Word, doc
from schemas.shard import ShardNumber
from schemas.table import Row, table


@table("models", key=("server", "model", "shard"))
class ModelRow(Row):
    """Each model as it last reported itself."""

    server: Annotated[Word, doc("The world")]
    model: Annotated[Word, doc("Its name, such as `churn` or `groups/success/all`")]
    at: Annotated[Time, doc("When it reported")]
    examples: Annotated[int, doc("How many outcomes it has learnt")]
    ready: Annotated[bool, doc("Whether it has enough of them to predict")]
    parameters: Annotated[dict[str, float], doc("Its weights by name")]
    version: int
    shard: ShardNumber = 0
