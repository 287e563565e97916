"""The settings that the results were computed with."""

from typing import Annotated

from schemas.fields import Word, doc
from schemas.table import Row, table


@table("analysis_settings", key=("server",))
class SettingsRow(Row):
    """Each world's analysis settings, so that reports use the engine's day and horizon."""

    server: Annotated[Word, doc("The world")]
    settings: Annotated[str, doc("The settings, as JSON")]
    version: int
    shards: Annotated[int, doc("Into how many the world is [split](../running/splitting.md)")] = 1
